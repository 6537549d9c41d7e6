import fs from "node:fs";
import path from "node:path";

const MAX_SOCKET_PATH_BYTES = 107;

const folders = new Map<string, number>();

/** A name for a Unix socket that the system takes. A long one goes through its folder's descriptor, which stays open. */
export function socketAddress(file: string): string {
  if (Buffer.byteLength(file) <= MAX_SOCKET_PATH_BYTES) return file;
  const descriptor = folders.get(file) ?? fs.openSync(path.dirname(file), "r");
  folders.set(file, descriptor);
  return `/proc/self/fd/${descriptor}/${path.basename(file)}`;
}
