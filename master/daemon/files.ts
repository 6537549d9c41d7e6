// Serves files in chunks, which the minion asks for one by one: no file is ever held whole.
import fs from "node:fs";
import type { FileClient } from "../../shared/files/client.ts";
import { CHUNK_BYTES, type TO_MASTER } from "../../shared/protocol/messages.ts";
import type { AnswerOf, ParamsOf } from "../../shared/protocol/methods.ts";

type Read = (typeof TO_MASTER)["file.read"];

export async function readChunk(files: FileClient, { path, saltenv, offset }: ParamsOf<Read>): Promise<AnswerOf<Read>> {
  const file = await files.cache(path, saltenv);
  if (file === undefined) return undefined;
  const descriptor = fs.openSync(file, "r");
  try {
    const { ino, size, mtimeMs, ctimeMs } = fs.fstatSync(descriptor);
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(CHUNK_BYTES, size - offset)));
    const length = fs.readSync(descriptor, bytes, 0, bytes.length, offset);
    return { bytes: bytes.subarray(0, length), size, stamp: `${ino}:${size}:${mtimeMs}:${ctimeMs}` };
  } finally {
    fs.closeSync(descriptor);
  }
}
