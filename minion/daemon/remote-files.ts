// The master's files, for one job: a file is asked about once, and the next job sees every edit.

import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../shared/errors.ts";
import type { FileClient, ServedFile } from "../../shared/files/client.ts";
import { checkFileSize } from "../../shared/limits.ts";
import { CHUNK_BYTES } from "../../shared/protocol/messages.ts";
import { namesIn } from "../grains/system.ts";
import type { AskMaster } from "./link.ts";

/** How many chunks are asked for ahead, so that a long line stays full. */
const WINDOW = 4;
const TRIES = 3;

interface Sink {
  /** Called before each try. */
  reset(): void;
  take(bytes: Uint8Array): void;
}

/** False if the file is not there. A file that changes meanwhile is fetched again, never mixed. */
async function download(ask: AskMaster, name: { path: string; saltenv: string }, sink: Sink): Promise<boolean> {
  for (let tries = 0; tries < TRIES; tries++) {
    sink.reset();
    const first = await ask("file.read", { ...name, offset: 0 });
    if (!first) return false;
    const ahead = [Promise.resolve<typeof first | undefined>(first)];
    let [asked, taken] = [CHUNK_BYTES, 0];
    while (ahead.length) {
      const chunk = await ahead.shift();
      if (chunk?.stamp !== first.stamp) break;
      for (; ahead.length < WINDOW && asked < first.size; asked += CHUNK_BYTES) {
        const next = ask("file.read", { ...name, offset: asked });
        next.catch(() => {}); // It is awaited in its turn, unless an earlier one fails.
        ahead.push(next);
      }
      sink.take(chunk.bytes);
      taken += chunk.bytes.length;
    }
    if (taken === first.size) return true;
  }
  throw new UserError(`salt://${name.path} kept changing on the master while it was being fetched.`);
}

/** The version before the newest stays, because another job may be about to read it. */
function dropOldVersions(folder: string): void {
  const age = (name: string): number => fs.statSync(path.join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const versions = namesIn(folder).filter((name) => /^[0-9a-f]{64}$/.test(name));
  for (const name of versions.sort((a, b) => age(b) - age(a)).slice(2)) {
    fs.rmSync(path.join(folder, name), { recursive: true, force: true });
  }
}

/** Streams a file to FOLDER/SHA256/NAME. */
async function store(
  ask: AskMaster,
  name: { path: string; saltenv: string },
  folder: string,
): Promise<string | undefined> {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const draft = path.join(folder, `.${process.pid}`);
  const descriptor = fs.openSync(draft, "a", 0o600);
  let hash = createHash("sha256");
  const reset = (): void => {
    hash = createHash("sha256");
    fs.ftruncateSync(descriptor);
  };
  const take = (bytes: Uint8Array): void => {
    hash.update(bytes);
    fs.writeFileSync(descriptor, bytes);
  };
  try {
    if (!(await download(ask, name, { reset, take }))) return undefined;
    const file = path.join(folder, hash.digest("hex"), path.basename(name.path));
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.renameSync(draft, file);
    dropOldVersions(folder);
    return file;
  } finally {
    fs.closeSync(descriptor);
    fs.rmSync(draft, { force: true });
  }
}

export function remoteFiles(ask: AskMaster, cacheFolder: string): FileClient {
  const answers = new Map<string, Promise<unknown>>();
  function once<T>(key: readonly unknown[], make: () => Promise<T>): Promise<T> {
    const text = JSON.stringify(key);
    const answer = (answers.get(text) as Promise<T> | undefined) ?? make();
    if (!answers.has(text)) answer.catch(() => answers.delete(text));
    answers.set(text, answer);
    return answer;
  }

  const stat = (file: string, saltenv: string): Promise<ServedFile | undefined> =>
    once(["stat", saltenv, file], async () => (await ask("file.stat", { path: file, saltenv })) ?? undefined);

  async function read(file: string, saltenv: string): Promise<Uint8Array | undefined> {
    const chunks: Uint8Array[] = [];
    const sink: Sink = {
      reset: () => void chunks.splice(0),
      take(bytes) {
        // Every chunk but the last is full.
        checkFileSize(file, chunks.length * CHUNK_BYTES + bytes.length);
        chunks.push(bytes);
      },
    };
    const isThere = await download(ask, { path: file, saltenv }, sink);
    if (chunks.length > 1) answers.delete(JSON.stringify(["read", saltenv, file]));
    return isThere ? Buffer.concat(chunks) : undefined;
  }

  async function cache(file: string, saltenv: string): Promise<string | undefined> {
    const served = await stat(file, saltenv);
    if (!served) return undefined;
    const folder = path.join(
      cacheFolder,
      createHash("sha256").update(`${saltenv}\0${file}`).digest("hex").slice(0, 32),
    );
    const held = path.join(folder, served.sha256, path.basename(file));
    if (fs.statSync(held, { throwIfNoEntry: false })?.size === served.size) return held;
    const key = ["store", saltenv, file];
    const stored = await once(key, () => store(ask, { path: file, saltenv }, folder));
    answers.delete(JSON.stringify(key));
    if (stored !== held) answers.delete(JSON.stringify(["stat", saltenv, file]));
    return stored;
  }

  return {
    environments: () => once(["environments"], () => ask("file.environments", {})),
    list: (saltenv, folder) => once(["list", saltenv, folder], () => ask("file.list", { saltenv, folder })),
    read: (file, saltenv) => once(["read", saltenv, file], () => read(file, saltenv)),
    stat,
    cache,
  };
}
