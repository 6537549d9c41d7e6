// Each minion's last highstate, summed up as it returns.
import type { Call, Reply } from "../../shared/functions/fleet.ts";
import { hasChanges, hasFailed } from "../../shared/state/results.ts";
import { answered, statesIn } from "../../shared/steps/causes.ts";
import { truthy } from "../../shared/values/value.ts";
import type { Database } from "../store/store.ts";
import type { Tables } from "../store/tables.ts";

export type Highstate = Tables["highstates"];

/** The first argument of `state.apply` is `mods`, and that of `state.highstate` is `test`. */
function appliesHighstate({ function: name, args, kwargs }: Call): boolean {
  if (name !== "state.highstate" && name !== "state.apply") return false;
  return ![args[0], ...["mods", "test", "mock"].map((key) => kwargs.get(key))].some((value) => truthy(value));
}

/** Nothing for any other job, for a dry run, or for silence. */
export function highstateOf(call: Call, reply: Reply): Highstate | undefined {
  if (!appliesHighstate(call) || !answered(reply)) return undefined;
  const results = statesIn(reply.value).map(([, result]) => result);
  // A minion's own option `test` makes a dry run too.
  if (results.some((result) => result.get("result") === null)) return undefined;
  return {
    minion: reply.minion,
    jid: reply.jid,
    time: Date.now(),
    status: reply.retcode ? "failed" : "succeeded",
    total: results.length,
    changed: results.filter(hasChanges).length,
    failed: results.filter(hasFailed).length,
  };
}

const COLUMNS = ["jid", "time", "status", "total", "changed", "failed"] as const;

export function saveHighstates(db: Database, rows: Highstate[]): Promise<unknown> {
  // PostgreSQL refuses to change one row twice in a statement.
  const latest = [...new Map(rows.map((row) => [row.minion, row])).values()];
  return db
    .insertInto("highstates")
    .values(latest)
    .onConflict((conflict) =>
      conflict
        .column("minion")
        .doUpdateSet(({ ref }) => Object.fromEntries(COLUMNS.map((name) => [name, ref(`excluded.${name}`)]))),
    )
    .execute();
}
