// Standard output. A short one does without `process.stdout`, whose streams take a tenth of a quick command's time to load.
import fs from "node:fs";
import { codeOf } from "../errors.ts";

const STDOUT = 1;

/** What may still be written directly. Any pipe takes this much, so a slow reader does not hold up the process. */
let directBytes = 4096;
let stream: NodeJS.WriteStream | undefined;
let onReaderLeft: (() => void) | undefined;

export const isTerminal = (): boolean => fs.fstatSync(STDOUT).isCharacterDevice() && process.stdout.isTTY === true;

/** A reader such as `head` may leave early. Unless this is used, the work goes on, and its exit status still counts. */
export function whenReaderLeaves(act: () => void): void {
  onReaderLeft = act;
}

function onError(error: unknown): void {
  if (codeOf(error) !== "EPIPE") throw error;
  onReaderLeft?.();
}

/** Gives what is left to write. The stream will meet the same error, if it lasts. */
function writeDirectly(bytes: Uint8Array): Uint8Array {
  directBytes -= bytes.length;
  try {
    return directBytes < 0 ? bytes : bytes.subarray(fs.writeSync(STDOUT, bytes));
  } catch {
    return bytes;
  }
}

export function writeOut(text: string | Uint8Array): void {
  const rest = stream ? text : writeDirectly(typeof text === "string" ? Buffer.from(text) : text);
  if (!rest.length) return;
  stream ??= process.stdout.on("error", onError);
  stream.write(rest);
}
