// What a real cloud keeps in its own database: one file for each resource.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { readIfThere, replaceFile } from "../../../shared/host/atomic.ts";
import { withLock } from "../../../shared/host/lock.ts";
import type { Address, Kind, Labels, Specs } from "../provider.ts";

export interface Kept<K extends Kind> {
  readonly id: string;
  readonly address: Address;
  readonly spec: Specs[K];
  readonly labels: Labels;
  /** An instance's address. */
  readonly ip?: string;
}

export class Records {
  /** Each change waits for the one before it here, so that this process has one waiter at the file's lock. */
  #last: Promise<unknown> = Promise.resolve();

  constructor(readonly folder: string) {}

  /** A name for the kernel: short enough for an interface, and not that of another provider's resource. */
  deviceName(kind: Kind, name: string): string {
    return `slt${kind[0]}${createHash("sha256").update(`${this.folder}\0${name}`).digest("hex").slice(0, 10)}`;
  }

  #file(kind: Kind, { name, type }: Address): string {
    return path.join(this.folder, "records", kind, `${encodeURIComponent(type ? `${name} ${type}` : name)}.json`);
  }

  #read<K extends Kind>(file: string): Kept<K> | undefined {
    const bytes = readIfThere(file);
    return bytes && (JSON.parse(bytes.toString()) as Kept<K>);
  }

  get<K extends Kind>(kind: K, address: Address): Kept<K> | undefined {
    return this.#read(this.#file(kind, address));
  }

  all<K extends Kind>(kind: K): Kept<K>[] {
    const folder = path.join(this.folder, "records", kind);
    const names = fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
    return names.sort().flatMap((name) => this.#read<K>(path.join(folder, name)) ?? []);
  }

  put<K extends Kind>(kind: K, kept: Kept<K>): void {
    const file = this.#file(kind, kept.address);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    replaceFile(file, JSON.stringify(kept));
  }

  remove(kind: Kind, address: Address): void {
    fs.rmSync(this.#file(kind, address), { force: true });
  }

  changing<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#last.then(() => withLock(path.join(this.folder, "lock"), work));
    this.#last = done.catch(() => {});
    return done;
  }
}
