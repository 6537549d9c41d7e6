// Brings a new binary onto this machine and checks it. The installed one is not touched.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { Config } from "../../shared/config/config.ts";
import { messageOf, UserError } from "../../shared/errors.ts";
import { parseSaltUrl } from "../../shared/files/url.ts";
import type { Context } from "../../shared/functions/context.ts";
import { readPart } from "../../shared/host/atomic.ts";
import { CHUNK_BYTES } from "../../shared/protocol/messages.ts";
import { str } from "../../shared/values/repr.ts";
import type { Dict } from "../../shared/values/value.ts";
import { discardCandidate } from "./record.ts";

export interface Offer {
  readonly sha256: string;
  readonly size: number;
  /** Up to CHUNK_BYTES. */
  read(offset: number): Promise<Uint8Array>;
}

/** How many chunks are asked for at once, so that a long line stays full. */
const WINDOW = 8;
const RUN_LIMIT_SECONDS = 60;
const ELF_HEAD_BYTES = 20;
const CPUS: Record<number, string | undefined> = {
  3: "x86",
  21: "ppc64",
  22: "s390x",
  40: "arm",
  62: "x86_64",
  183: "aarch64",
  243: "riscv",
};

/** The `salt://` file, or else the master's own single-file minion. */
export async function findOffer({ upstream, files, saltenv: usual }: Context, source?: string): Promise<Offer> {
  if (source === undefined) {
    if (!upstream) throw new UserError("There is no master to take a binary from.");
    const ask = (name: string, params = {}): Promise<unknown> => upstream.ask(name, params, { repeatable: true });
    const about = (await ask("upgrade.describe")) as Dict;
    const read = (offset: number): Promise<Uint8Array> => ask("upgrade.read", { offset }) as Promise<Uint8Array>;
    return { sha256: str(about.get("sha256") ?? ""), size: Number(about.get("size")), read };
  }
  const url = parseSaltUrl(source);
  if (!url) throw new UserError(`The source must be a salt:// file, not '${source}'.`);
  const { path: name, saltenv = usual } = url;
  const served = await files.stat(name, saltenv);
  if (!served) throw new UserError(`There is no ${source} in the environment ${saltenv}.`);
  let cached: Promise<string | undefined> | undefined;
  async function read(offset: number): Promise<Uint8Array> {
    cached ??= files.cache(name, saltenv);
    const file = await cached;
    return file ? readPart(file, offset, CHUNK_BYTES) : new Uint8Array();
  }
  return { sha256: served.sha256, size: served.size, read };
}

function cpuOf(bytes: Uint8Array): string | undefined {
  const head = Buffer.from(bytes.subarray(0, ELF_HEAD_BYTES));
  if (head.length < ELF_HEAD_BYTES || head.toString("latin1", 0, 4) !== "\x7fELF") return undefined;
  const machine = head[5] === 2 ? head.readUInt16BE(18) : head.readUInt16LE(18);
  return CPUS[machine] ?? `the CPU with ELF number ${machine}`;
}

export async function checkCpu(offer: Offer, running: string): Promise<void> {
  const [theirs, ours] = [cpuOf(await offer.read(0)), cpuOf(readPart(running, 0, ELF_HEAD_BYTES))];
  if (!theirs) throw new UserError("The new binary is not a Linux executable.");
  if (theirs === ours) return;
  throw new UserError(
    `The new binary is for ${theirs}, and this minion runs on ${ours}. Name one that is built for it with source=salt://...`,
  );
}

/** On the same file system, for the rename; under the same name, for `ps`; and apart from other minions of this host. */
export function candidateFor({ root }: Config, installed: string): string {
  const own = createHash("sha256").update(root).digest("hex").slice(0, 8);
  return path.join(path.dirname(installed), `.saltern-upgrade-${own}`, path.basename(installed));
}

async function download(offer: Offer, file: string, like: fs.Stats, stopping: AbortSignal): Promise<void> {
  const hash = createHash("sha256");
  const descriptor = fs.openSync(file, "wx", 0o600);
  try {
    for (let start = 0; start < offer.size; start += WINDOW * CHUNK_BYTES) {
      stopping.throwIfAborted();
      const offsets = Array.from({ length: WINDOW }, (_, index) => start + index * CHUNK_BYTES);
      for (const bytes of await Promise.all(offsets.filter((offset) => offset < offer.size).map(offer.read))) {
        hash.update(bytes);
        fs.writeFileSync(descriptor, bytes);
      }
    }
    const got = hash.digest("hex");
    if (got !== offer.sha256) {
      throw new UserError(`What arrived has the SHA-256 ${got}, not ${offer.sha256}. Was it replaced meanwhile?`);
    }
    if (process.getuid?.() === 0) fs.fchownSync(descriptor, like.uid, like.gid);
    fs.fchmodSync(descriptor, like.mode & 0o777);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

async function versionOf(file: string, { exec }: Context): Promise<string> {
  const { stdout } = await exec([file, "--version"], { check: true, timeoutSeconds: RUN_LIMIT_SECONDS }).catch(
    (error) => {
      throw new UserError(`The new binary does not run here. ${messageOf(error)}`);
    },
  );
  const version = /^(?:salt-)?minion (\S+) \(Saltern/.exec(stdout)?.[1];
  if (!version) throw new UserError(`The new binary is not a Saltern minion. It says: ${stdout.slice(0, 200).trim()}`);
  return version;
}

/** Leaves the binary at `candidate`, and gives its version. If it throws, nothing is left. */
export async function stage(context: Context, offer: Offer, installed: string, candidate: string): Promise<string> {
  try {
    discardCandidate(candidate);
    fs.mkdirSync(path.dirname(candidate), { mode: 0o700 });
  } catch (error) {
    throw new UserError(`The minion cannot write beside ${installed}: ${messageOf(error)}`);
  }
  try {
    await download(offer, candidate, fs.statSync(installed), context.job.stopping);
    const version = await versionOf(candidate, context);
    context.job.stopping.throwIfAborted();
    return version;
  } catch (error) {
    discardCandidate(candidate);
    throw error;
  }
}
