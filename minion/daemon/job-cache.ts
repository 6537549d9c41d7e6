// Results that `cache_jobs` keeps on the minion after the master has them.
import fs from "node:fs";
import path from "node:path";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { readIfThere, replaceFile } from "../../shared/host/atomic.ts";
import { unpacked } from "../../shared/protocol/codec.ts";
import type { ResultMessage } from "../../shared/protocol/messages.ts";
import { parseJson, toJson } from "../../shared/values/json.ts";
import { toDict, type Value } from "../../shared/values/value.ts";
import { namesIn } from "../grains/system.ts";
import { jidFileName } from "../running.ts";

const HOUR_MS = 3_600_000;

const folderOf = (config: Config): string => path.join(ownFolder(config, "cache"), "jobs");

let sweptAt = 0;

export function sweepResults(config: Config, hours: number): void {
  for (const file of namesIn(folderOf(config)).map((name) => path.join(folderOf(config), name))) {
    const written = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - written >= hours * HOUR_MS) fs.rmSync(file, { force: true });
  }
}

export function cacheResult(config: Config, { jid, value, retcode }: ResultMessage, fun: string | undefined): void {
  fs.mkdirSync(folderOf(config), { recursive: true, mode: 0o700 });
  const record = toDict({ jid, id: config.id, fun, return: unpacked(value), retcode, success: retcode === 0 });
  replaceFile(path.join(folderOf(config), jidFileName(jid)), toJson(record), { mode: 0o600 });
  if (Date.now() - sweptAt < HOUR_MS) return;
  sweptAt = Date.now();
  sweepResults(config, 24);
}

export function cachedResult(config: Config, jid: string): Value | undefined {
  const bytes = jid ? readIfThere(path.join(folderOf(config), jidFileName(jid))) : undefined;
  return bytes && parseJson(bytes.toString());
}
