// A backup file: one line that names it, frames that each begin with their length, and the SHA-256 of all that.
// The first frame is the heading, in JSON. Each further one is a page of rows: [table, columns, rows] in MessagePack.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { version as release } from "../../package.json";
import { codeOf, messageOf, UserError } from "../../shared/errors.ts";
import { readPart, syncPath } from "../../shared/host/atomic.ts";
import { decode, encode } from "../../shared/protocol/codec.ts";
import { MIGRATIONS } from "../store/migrations.ts";
import type { Contents, Counts, Page } from "./contents.ts";
import type { MasterKeys } from "./master-keys.ts";

const NAME = "saltern backup ";
const FIRST_LINE = Buffer.from(`${NAME}1\n`);
const [LENGTH_BYTES, HASH_BYTES, CHUNK_BYTES] = [4, 32, 1 << 20];

interface Heading {
  readonly release: string;
  /** In ms since the epoch. */
  readonly made: number;
  readonly version: number;
  readonly counts: Counts;
  readonly keys: MasterKeys;
}

export type Backup = Heading & Contents;

/** A system call's failure, as the user's file's. */
const blame = (error: unknown, file: string, doing: string): unknown =>
  /^E[A-Z]+$/.test(codeOf(error) ?? "")
    ? new UserError(`It could not be ${doing}: ${messageOf(error).split(",")[0]}.`, { file })
    : error;

/** The path to write to. Only an earlier backup is written over. */
function targetOf(file: string): string {
  const old = fs.statSync(file, { throwIfNoEntry: false });
  if (!old) return file;
  if (old.isFile() && (!old.size || readPart(file, 0, NAME.length).toString() === NAME)) return fs.realpathSync(file);
  throw new UserError("It exists, and is not a backup. Name a new file.", { file });
}

async function writeFrames(descriptor: number, contents: Contents, keys: MasterKeys): Promise<void> {
  const hash = createHash("sha256");
  const put = (bytes: Buffer): void => {
    hash.update(bytes);
    fs.writeFileSync(descriptor, bytes);
  };
  const putFrame = (bytes: Buffer): void => {
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUInt32BE(bytes.length);
    put(length);
    put(bytes);
  };
  const heading: Heading = { release, made: Date.now(), version: contents.version, counts: contents.counts, keys };
  put(FIRST_LINE);
  putFrame(Buffer.from(JSON.stringify(heading)));
  for await (const { table, columns, rows } of contents.pages()) putFrame(encode([table, columns, rows]));
  fs.writeFileSync(descriptor, hash.digest());
  fs.fsyncSync(descriptor);
}

/** The file appears whole or not at all, and only its owner can read it. */
export async function writeBackup(file: string, contents: Contents, keys: MasterKeys): Promise<void> {
  let descriptor: number | undefined;
  let removeDraft = (): void => {};
  try {
    const target = targetOf(file);
    const draft = `${target}.${process.pid}.partial`;
    descriptor = fs.openSync(draft, "wx", 0o600);
    removeDraft = () => fs.rmSync(draft, { force: true });
    process.once("exit", removeDraft);
    await writeFrames(descriptor, contents, keys);
    fs.renameSync(draft, target);
    syncPath(path.dirname(target));
  } catch (error) {
    throw blame(error, file, "written");
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
    process.off("exit", removeDraft);
    removeDraft();
  }
}

function checkWhole(file: string, end: number): void {
  const start = readPart(file, 0, FIRST_LINE.length);
  if (!start.toString().startsWith(NAME)) throw new UserError("It is not a file that 'master backup' made.", { file });
  const hash = createHash("sha256");
  for (let at = 0; at < end; at += CHUNK_BYTES) hash.update(readPart(file, at, Math.min(CHUNK_BYTES, end - at)));
  if (end < FIRST_LINE.length || !hash.digest().equals(readPart(file, end, HASH_BYTES))) {
    throw new UserError("This backup is cut short or damaged: its checksum is wrong. Use another copy.", { file });
  }
  if (!start.equals(FIRST_LINE))
    throw new UserError("A newer release made this backup. Upgrade this master.", { file });
}

function* framesOf(file: string, end: number): Generator<Buffer, undefined> {
  for (let at = FIRST_LINE.length; at < end; ) {
    const length = readPart(file, at, LENGTH_BYTES).readUInt32BE();
    yield readPart(file, at + LENGTH_BYTES, Math.min(length, end - at));
    at += LENGTH_BYTES + length;
  }
}

/** Checks every byte before it gives anything. */
export function readBackup(file: string): Backup {
  try {
    const stat = fs.statSync(file);
    if (!stat.isFile()) throw new UserError("A backup is a plain file, which this is not.", { file });
    const end = stat.size - HASH_BYTES;
    checkWhole(file, end);
    const heading: Heading = JSON.parse(String(framesOf(file, end).next().value));
    if (heading.version > MIGRATIONS.length) {
      const formats = `format ${heading.version}; this one reads up to ${MIGRATIONS.length}`;
      throw new UserError(`A newer release made this backup (${heading.release}, ${formats}). Upgrade this master.`, {
        file,
      });
    }
    async function* pages(): AsyncIterable<Page> {
      const frames = framesOf(file, end);
      frames.next();
      for (const frame of frames) {
        const [table, columns, rows] = decode(frame) as [string, string[], unknown[][]];
        yield { table, columns, rows };
      }
      if (fs.statSync(file).ctimeMs !== stat.ctimeMs) throw new UserError("It changed while it was read.", { file });
    }
    return { ...heading, pages };
  } catch (error) {
    throw blame(error, file, "read");
  }
}
