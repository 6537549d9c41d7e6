import { lookup } from "../../../../shared/values/path.ts";
import type { Dict } from "../../../../shared/values/value.ts";
import type { KnownMinion } from "../../../keys/keys.ts";
import type { Master } from "../../../services.ts";
import { inGroups } from "../../../store/queue.ts";
import { type Handler, notFound, page } from "../handler.ts";
import { findJobs } from "../job-search.ts";
import type { Highstate, Minion } from "../shapes/fleet.ts";
import { Mask } from "../views/mask.ts";

const RECENT_JOBS = 20;

async function highstatesOf({ store }: Master, ids: readonly string[]): Promise<Map<string, Highstate>> {
  const groups = [...inGroups(ids)].map((group) =>
    store.read((db) => db.selectFrom("highstates").selectAll().where("minion", "in", group).execute()),
  );
  return new Map((await Promise.all(groups)).flat().map(({ minion, ...highstate }) => [minion, highstate]));
}

async function lastFailed({ store }: Master): Promise<Set<string>> {
  const rows = await store.read((db) =>
    db.selectFrom("highstates").select("minion").where("status", "=", "failed").execute(),
  );
  return new Set(rows.map(({ minion }) => minion));
}

/** A name may reach into a grain, as `ip_interfaces:eth0` does. */
function chosenGrains(minion: KnownMinion, names: readonly string[]): Dict {
  const found = names.map((name) => [name, lookup(minion.grains ?? null, name.split(":"))] as const);
  return new Map(found.flatMap(([name, value]) => (value === undefined ? [] : [[name, value] as const])));
}

const minionView = ({ id, connected, address, labels }: KnownMinion, grains: Dict, highstate?: Highstate): Minion => ({
  ...{ id, connected, address, highstate },
  labels: Object.fromEntries(labels),
  grains: new Mask().mapping(grains),
});

export const listMinions: Handler<"listMinions"> = async ({ master, principal, query }) => {
  const { target, show, cursor, limit } = query;
  const named = target?.trim() && new Set(await principal.minions.resolve({ expression: target, type: "compound" }));
  const [visible, failed] = await Promise.all([principal.minions.list(), lastFailed(master)]);
  const all = named ? visible.filter(({ id }) => named.has(id)) : visible;
  const groups = {
    all,
    connected: all.filter(({ connected }) => connected),
    away: all.filter(({ connected }) => !connected),
    failed: all.filter(({ id }) => failed.has(id)),
  };
  const shown = groups[show ?? "all"];
  const { items, next } = page(
    shown.filter(({ id }) => cursor === undefined || id > cursor),
    limit,
    ({ id }) => id,
  );
  const highstates = await highstatesOf(
    master,
    items.map(({ id }) => id),
  );
  const names = query.grains.split(",").flatMap((name) => name.trim() || []);
  return {
    items: items.map((minion) => minionView(minion, chosenGrains(minion, names), highstates.get(minion.id))),
    next,
    total: shown.length,
    counts: {
      all: all.length,
      connected: groups.connected.length,
      away: groups.away.length,
      failed: groups.failed.length,
    },
  };
};

export const getMinion: Handler<"getMinion"> = async (request) => {
  const { master, principal, id } = request;
  const minion = await principal.minions.get(id);
  if (!minion) throw notFound("minion", id);
  const keys = principal.may("wheel", "key.list_all") ? await principal.keys.list() : [];
  const { items } = await findJobs(request, { minion: id, limit: RECENT_JOBS });
  return {
    minion: minionView(minion, minion.grains ?? new Map(), (await highstatesOf(master, [id])).get(id)),
    fingerprint: keys.find((key) => key.id === id && key.status === "accepted")?.fingerprint,
    jobs: items.map(({ job, verdict }) => ({ ...job, status: verdict ?? "running" })),
  };
};
