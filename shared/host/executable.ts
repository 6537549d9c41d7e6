// How this program is packaged: as one executable file, or as a command in dist/bin that Node runs.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../errors.ts";

/** What a single file holds beside its code. Its launcher leaves this on `globalThis`. */
export interface Carried {
  readonly names: readonly string[];
  read(name: string): Buffer;
  /** Makes `require(name)` give this. */
  provide(name: string, exports: unknown): void;
}

export const CARRIED = Symbol.for("saltern.carried");

export const carried = (): Carried | undefined => (globalThis as { [CARRIED]?: Carried })[CARRIED];

export const isSingleFile = (): boolean => carried() !== undefined;

/** The single file, or the command in dist/bin, with links followed. */
export const ownExecutable = (): string => (isSingleFile() ? process.execPath : fs.realpathSync(process.argv[1] ?? ""));

/** The words that start this program again. In a single file they lose a Salt name: pass `process.argv0` as `argv0`. */
export const ownCommand = (): [string, ...string[]] =>
  isSingleFile() ? [process.execPath] : [process.execPath, ...process.execArgv, process.argv[1] ?? ""];

/** Where the master's .deb and .rpm keep the minion that it hands out. */
export const PACKAGED_MINION = "/usr/lib/saltern/minion";

function isBinary(file: string): boolean {
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  const [descriptor, head] = [fs.openSync(file, "r"), Buffer.alloc(4)];
  fs.readSync(descriptor, head);
  fs.closeSync(descriptor);
  return head.toString("latin1") === "\x7fELF";
}

/**
 * The single-file minion that this master can hand out. `configured` is the option `minion_binary`; without it, the
 * first of: the package's, the one beside a single-file master, and the one in a checkout's dist/package.
 */
export function minionBinary(configured?: string): string {
  if (configured !== undefined) {
    if (isBinary(configured)) return configured;
    throw new UserError(`The option minion_binary names ${configured}, which is not a single-file minion.`);
  }
  const folder = path.dirname(ownExecutable());
  const nearby = isSingleFile() ? ["../lib/saltern/minion", "minion"] : ["../package/minion"];
  const places = [...new Set([...nearby.map((place) => path.join(folder, place)), PACKAGED_MINION])];
  const found = places.find(isBinary);
  if (found) return found;
  throw new UserError(
    `There is no single-file minion at ${places.join(" or ")}. Build one with 'npm run package', and put it there or name it in the option minion_binary.`,
  );
}
