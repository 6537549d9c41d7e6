// `master store migrate`. Unlike a restore it is the same master going on, so unfinished work stays unfinished.
import type { Config } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import { claim, isServing, storePlace } from "../daemon/claim-store.ts";
import type { Engine } from "../store/engine.ts";
import { keyFileIn, loadSealer } from "../store/key.ts";
import { openPostgres } from "../store/postgres/engine.ts";
import { lockFolder, storeFileIn } from "../store/sqlite.ts";
import type { Counts } from "./contents.ts";
import { fill, inTransaction } from "./fill.ts";
import { refuseOtherMasters } from "./live-master.ts";
import { type Snapshot, withSnapshot } from "./snapshot.ts";

function copy(config: Config, source: Snapshot, target: Engine, postgres: URL): Promise<void> {
  const place = { ...storePlace(config), postgres };
  return inTransaction(target, async () => {
    await withSnapshot(place, async (present) => {
      if (present?.isEmpty === false) {
        throw new UserError(
          `${target.name} holds a store that is in use. Name an empty database. Nothing was changed.`,
        );
      }
      if (present) await refuseOtherMasters(config, present);
    });
    await fill(target, source, place.data);
  });
}

export async function moveToPostgres(config: Config, postgres: URL): Promise<Counts> {
  if (await isServing(config)) {
    throw new UserError("The master is running, and what it stored from now on would be left behind. Stop it first.");
  }
  const { data, keys } = storePlace(config);
  const unlock = await claim(config, () => lockFolder(data));
  return withSnapshot({ data, keys }, async (source) => {
    if (!source) throw new UserError(`There is no store at ${storeFileIn(data)}, so there is nothing to move.`);
    loadSealer(keyFileIn(keys), source.canary);
    const target = await openPostgres(postgres);
    await copy(config, source, target, postgres).finally(() => target.close());
    return source.counts;
  }).finally(unlock);
}
