// Grains are facts that a machine may lack or hide, so whatever cannot be read is empty.
import fs from "node:fs";
import path from "node:path";
import { replaceFile } from "../../shared/host/atomic.ts";
import type { Data } from "../../shared/values/value.ts";

export type Grains = { [name: string]: Data };

export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export const textOf = (file: string): string =>
  fs.existsSync(file) ? (attempt(() => fs.readFileSync(file, "utf8").trim()) ?? "") : "";

export const namesIn = (folder: string): string[] => attempt(() => fs.readdirSync(folder).sort()) ?? [];

/** Answers that cost a process or a query, kept on disk until their stamp changes. */
export class Remembered {
  readonly #entries: Record<string, { stamp: string; value: unknown } | undefined>;

  constructor(
    private readonly file: string,
    isFresh: boolean,
  ) {
    this.#entries = (isFresh ? undefined : attempt(() => JSON.parse(textOf(file) || "{}"))) ?? {};
  }

  static in(folder: string, isFresh = false): Remembered {
    return new Remembered(path.join(folder, "grains.json"), isFresh);
  }

  get<T>(key: string, stamp: string, make: () => T): T {
    const known = this.#entries[key];
    if (known?.stamp === stamp) return known.value as T;
    const value = make();
    this.#entries[key] = { stamp, value };
    attempt(() => replaceFile(this.file, JSON.stringify(this.#entries), { makeFolders: true }));
    return value;
  }

  /** What a program prints, for as long as the program is the same file. */
  outputOf(program: string, ...args: string[]): string {
    const { ino, mtimeMs } = fs.statSync(program);
    return this.get(program, `${ino} ${mtimeMs}`, () => {
      const { spawnSync } = process.getBuiltinModule("node:child_process");
      return spawnSync(program, args, { encoding: "utf8", timeout: 10_000 }).stdout?.trim() ?? "";
    });
  }
}
