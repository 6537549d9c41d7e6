// What lets a job start at most once: the ids that were started, and the results that the master does not have yet.
//
// The ledger is one file: its own random id, and then a line `+JID` before a job starts and `-JID` once the master has
// its result. Appending costs one sync, where a file for each job would cost two. The lines are written over
// blanks at the end of the file, so that a sync seldom has a new size to record.
import fs from "node:fs";
import path from "node:path";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { codeOf } from "../../shared/errors.ts";
import { readIfThere, replaceFile } from "../../shared/host/atomic.ts";
import { decode, encode } from "../../shared/protocol/codec.ts";
import type { ResultMessage } from "../../shared/protocol/messages.ts";
import { attempt, namesIn } from "../grains/system.ts";
import { jidFileName } from "../running.ts";

const COMPACT_AFTER_LINES = 4000;
const BLANKS = " ".repeat(8192);

const resultsFolder = (config: Config): string => `${ownFolder(config, "data")}/results`;
const resultFile = (config: Config, jid: string): string => `${resultsFolder(config)}/${jidFileName(jid)}`;

/** Unless it is synced, a crash may take it or cut it short. It then does not load, and the job is reported as lost. */
export function saveResult(config: Config, result: ResultMessage, sync = false): void {
  const [file, bytes] = [resultFile(config, result.jid), encode(result)];
  if (sync) replaceFile(file, bytes, { mode: 0o600, sync });
  else fs.writeFileSync(file, bytes, { mode: 0o600 });
}

export function loadResult(config: Config, jid: string): ResultMessage | undefined {
  const result = attempt(() => decode(fs.readFileSync(resultFile(config, jid)))) as ResultMessage | undefined;
  return result?.jid === jid ? result : undefined;
}

export class Ledger {
  readonly id: string;
  /** The jobs that were started, and whose result the master has not acknowledged. */
  readonly open = new Set<string>();
  readonly #file: string;
  #descriptor?: number;
  #lines = 0;
  /** Where the lines end, and where the blanks do. */
  #end = 0;
  #size = 0;

  constructor(private readonly config: Config) {
    this.#file = path.join(ownFolder(config, "data"), "ledger");
    fs.mkdirSync(resultsFolder(config), { recursive: true, mode: 0o700 });
    // A last line with no end was never synced, so its job never started.
    const [first = "", ...lines] = (readIfThere(this.#file)?.toString() ?? "").split("\n").slice(0, -1);
    this.id = /^[0-9a-f-]{36}$/.test(first) ? first : crypto.randomUUID();
    for (const line of lines) {
      const jid = attempt(() => decodeURIComponent(line.slice(1)));
      if (jid && line[0] === "+") this.open.add(jid);
      else if (jid && line[0] === "-") this.open.delete(jid);
    }
    const wanted = new Set([...this.open].map(jidFileName));
    for (const name of namesIn(resultsFolder(config))) {
      if (!wanted.has(name) && !name.startsWith(".")) fs.rmSync(path.join(resultsFolder(config), name));
    }
    try {
      this.#compact();
    } catch (error) {
      // On a full disk the ledger goes on as it is, so that the minion can start and say what is wrong.
      if (codeOf(error) !== "ENOSPC" || this.id !== first) throw error;
      this.#descriptor = fs.openSync(this.#file, "a");
    }
  }

  begin(jid: string, sync: boolean): void {
    this.#append("+", jid, sync);
    this.open.add(jid);
  }

  end(jid: string): void {
    if (!this.open.delete(jid) || this.#descriptor === undefined) return;
    this.#append("-", jid, false);
    attempt(() => fs.unlinkSync(resultFile(this.config, jid)));
    if (this.#lines > COMPACT_AFTER_LINES) this.#compact();
  }

  close(): void {
    if (this.#descriptor !== undefined) fs.closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  #append(sign: string, jid: string, sync: boolean): void {
    if (this.#descriptor === undefined) throw new Error("The ledger is closed.");
    // The first line break keeps it apart from a line that a power cut has torn.
    const line = `\n${sign}${jidFileName(jid)}\n`;
    const text = this.#end + line.length > this.#size ? line + BLANKS : line;
    // What a full disk leaves of a line has no end, and the next is written over it.
    const written = fs.writeSync(this.#descriptor, text, this.#end);
    if (written < line.length) throw new Error("ENOSPC: no space left on device for the job log");
    this.#size = Math.max(this.#size, this.#end + written);
    this.#end += line.length;
    this.#lines++;
    if (sync) fs.fdatasyncSync(this.#descriptor);
  }

  #compact(): void {
    const lines = [this.id, ...[...this.open].map((jid) => `+${jidFileName(jid)}`)];
    const text = `${lines.join("\n")}\n`;
    replaceFile(this.#file, text, { mode: 0o600, sync: true });
    this.close();
    [this.#descriptor, this.#lines] = [fs.openSync(this.#file, "r+"), 0];
    this.#end = this.#size = text.length;
  }
}
