// Each job starts from the daemon's environment. What `update_minion` keeps is laid over it, until the daemon restarts.
import fs from "node:fs";
import path from "node:path";
import { type Config, ownFolder } from "../../../shared/config/config.ts";
import { readIfThere, replaceFile } from "../../../shared/host/atomic.ts";
import { setVariables, type Variables } from "./environment.ts";

const keptFile = (config: Config): string => path.join(ownFolder(config, "run"), "environment.json");

const kept = (config: Config): Variables => new Map(JSON.parse(readIfThere(keptFile(config))?.toString() ?? "[]"));

export async function keepVariables(config: Config, variables: Variables): Promise<void> {
  const { withLock } = await import("../../../shared/host/lock.ts");
  await withLock(`${keptFile(config)}.lock`, () =>
    replaceFile(keptFile(config), JSON.stringify([...new Map([...kept(config), ...variables])]), { mode: 0o600 }),
  );
}

export function restoreKeptVariables(config: Config): void {
  if (fs.existsSync(keptFile(config))) setVariables(kept(config));
}

export const forgetKeptVariables = (config: Config): void => fs.rmSync(keptFile(config), { force: true });
