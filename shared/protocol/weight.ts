// One byte of MessagePack can stand for an empty mapping of 200, so the size of a frame does not bound its memory.
import { UserError } from "../errors.ts";

/** About the bytes of heap that each takes. A record is how a plain object is sent. */
const [MAPPING, RECORD, OTHER] = [200, 64, 32];
/** A frame may weigh so many times the limit on its size. */
const GROWTH = 8;

/** For the markers from 0xc0 to 0xdf: the bytes that always follow, and how many of them give a length of more. */
const FOLLOWING = [0, 0, 0, 0, 1, 2, 4, 2, 3, 5, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 2, 3, 5, 9, 17, 1, 2, 4, 2, 4, 2, 4];
const LENGTH = [0, 0, 0, 0, 1, 2, 4, 1, 2, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 0, 0, 0, 0];

function weightOf(marker: number): number {
  if (marker >> 4 === 8 || marker === 0xde || marker === 0xdf) return MAPPING;
  const isObject = marker >> 6 === 1 || marker >> 4 === 9 || marker === 0xdc || marker === 0xdd;
  if (isObject) return RECORD;
  // Bytes and extensions become objects with buffers of their own.
  return (marker >= 0xc4 && marker <= 0xc9) || (marker >= 0xd4 && marker <= 0xd8) ? MAPPING : OTHER;
}

/** The size of the value at `at`, without the items of a list or mapping. */
function sizeAt(frame: Uint8Array, at: number): number {
  const marker = frame[at] ?? 0;
  if (marker >> 5 === 5) return 1 + (marker & 31);
  if (marker >> 5 !== 6) return 1;
  let length = 0;
  for (let i = 1; i <= (LENGTH[marker & 31] ?? 0); i++) length = length * 256 + (frame[at + i] ?? 0);
  return 1 + (FOLLOWING[marker & 31] ?? 0) + length;
}

/** Throws for a frame that would take too much memory once decoded. One too small for that is not read. */
export function checkWeight(frame: Uint8Array, maxFrameBytes: number): void {
  let room = maxFrameBytes * GROWTH;
  if (frame.length * MAPPING <= room) return;
  for (let at = 0; at < frame.length; at += sizeAt(frame, at)) {
    room -= weightOf(frame[at] ?? 0);
    if (room < 0) throw new UserError("A message holds too many values for its limit (max_message_size).");
  }
}
