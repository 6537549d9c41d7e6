// `master restore`: one transaction replaces the store, so a failure or a crash leaves it as it was.
import fs from "node:fs";
import path from "node:path";
import type { Config } from "../../shared/config/config.ts";
import { codeOf } from "../../shared/errors.ts";
import { claim, storePlace } from "../daemon/claim-store.ts";
import { fingerprintOf } from "../gateway/certificate.ts";
import type { Engine } from "../store/engine.ts";
import { openEngine, type StorePlace, UnreadableStoreError } from "../store/open.ts";
import { lockFolder, storeFileIn } from "../store/sqlite.ts";
import type { Database } from "../store/store.ts";
import { type Backup, writeBackup } from "./file.ts";
import { fill, inTransaction } from "./fill.ts";
import { refuseOtherMasters } from "./live-master.ts";
import { keysAfterRestore, type MasterKeys, readKeys, sealerOf, writeKeys } from "./master-keys.ts";
import { withSnapshot } from "./snapshot.ts";
import { endUnfinished, type Unfinished } from "./unfinished.ts";

export interface Restored {
  /** Where what was replaced is now. */
  readonly kept?: string;
  readonly unfinished: Unfinished;
  /** The ids whose keys the replaced store did not accept and the backup does, and the other way round. */
  readonly acceptedAgain: readonly string[];
  readonly noLongerAccepted: readonly string[];
  /** The names of the API tokens that the replaced store did not have. */
  readonly tokensBack: readonly string[];
  /** If it is not what it was. */
  readonly newFingerprint?: string;
}

export const isDamage = (error: unknown): boolean =>
  error instanceof UnreadableStoreError || /^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error) ?? "");

/** Each id, by its id and key. */
async function acceptedKeys(db: Database): Promise<Map<string, string>> {
  const rows = await db.selectFrom("keys").select(["id", "public_key"]).where("status", "=", "accepted").execute();
  return new Map(rows.map(({ id, public_key }) => [`${id} ${public_key}`, id]));
}

/** Each name, by its token's hash. A store of an earlier format has none. */
async function apiTokens(db: Database): Promise<Map<string, string>> {
  if (!(await db.introspection.getTables()).some(({ name }) => name === "credentials")) return new Map();
  const rows = await db.selectFrom("credentials").select(["hash", "label"]).where("kind", "=", "token").execute();
  return new Map(rows.map(({ hash, label }) => [hash, label ?? ""]));
}

const admitted = async (db: Database) => ({ minions: await acceptedKeys(db), tokens: await apiTokens(db) });

const onlyIn = (one: Map<string, string>, other: Map<string, string>): string[] =>
  [...one].flatMap(([key, id]) => (other.has(key) ? [] : [id])).sort();

/** Saves the store as a backup. Where there is none, keys that would be lost are put beside it. */
function keepPresent(config: Config, place: StorePlace, name: string, backup: Backup) {
  return withSnapshot(place, async (snapshot) => {
    const keys = await readKeys(place.keys, snapshot);
    if (!snapshot) return { keys, kept: keepKeys(name, keys, backup.keys) };
    await refuseOtherMasters(config, snapshot);
    const [kept, accepted] = [`${name}.backup`, await admitted(snapshot.db)];
    await writeBackup(kept, snapshot, keys);
    return { keys, kept, accepted };
  });
}

function keepKeys(folder: string, present: MasterKeys, next: MasterKeys): string | undefined {
  const isLost = (["store", "identity"] as const).some((which) => present[which] && present[which] !== next[which]);
  if (isLost) writeKeys(folder, present);
  return fs.existsSync(folder) ? folder : undefined;
}

async function replace(engine: Engine, config: Config, backup: Backup, name: string): Promise<Restored> {
  const place = storePlace(config);
  const { before, after, unfinished } = await inTransaction(engine, async () => {
    const before = await keepPresent(config, place, name, backup);
    await fill(engine, backup, place.data);
    const unfinished = await endUnfinished(engine.db, sealerOf(backup.keys));
    return { before, unfinished, after: await admitted(engine.db) };
  });
  const keys = keysAfterRestore(backup.keys, before.keys);
  writeKeys(place.keys, keys);
  const [was, is] = [before.keys, keys].map(({ identity }) => fingerprintOf(identity ?? ""));
  // With no store, or an unused one, there is nothing to compare with.
  const { accepted = after } = before;
  const earlier = accepted.minions.size + accepted.tokens.size ? accepted : after;
  return {
    ...{ kept: before.kept, unfinished, newFingerprint: was === is ? undefined : is },
    acceptedAgain: onlyIn(after.minions, earlier.minions),
    noLongerAccepted: onlyIn(earlier.minions, after.minions),
    tokensBack: onlyIn(after.tokens, earlier.tokens),
  };
}

/** A file that SQLite cannot read is kept as it is, with its keys. */
async function moveAway(config: Config, folder: string): Promise<void> {
  const { data, keys } = storePlace(config);
  const unlock = await claim(config, () => lockFolder(data));
  try {
    writeKeys(folder, await readKeys(keys));
    for (const ending of ["-wal", "-shm", "-journal", ""]) {
      const file = `${storeFileIn(data)}${ending}`;
      if (fs.existsSync(file)) fs.renameSync(file, path.join(folder, path.basename(file)));
    }
  } finally {
    unlock();
  }
}

/** No master may be serving from this folder. */
export async function restore(config: Config, backup: Backup): Promise<Restored> {
  const place = storePlace(config);
  const name = path.join(place.data, `replaced-${new Date().toISOString().replace(/[-:.]/g, "")}`);
  const attempt = async (): Promise<Restored> => {
    const engine = await claim(config, () => openEngine(place));
    return replace(engine, config, backup, name).finally(() => engine.close());
  };
  try {
    return await attempt();
  } catch (error) {
    if (place.postgres || !isDamage(error)) throw error;
    await moveAway(config, name);
    return attempt();
  }
}
