// What minions answered.
import type { Reply, Target } from "../../../../shared/functions/fleet.ts";
import { MASK } from "../../../../shared/functions/secrets.ts";
import { hasChanges, hasFailed } from "../../../../shared/state/results.ts";
import { answered, causeOf, statesIn } from "../../../../shared/steps/causes.ts";
import { fnmatch } from "../../../../shared/values/fnmatch.ts";
import { str } from "../../../../shared/values/repr.ts";
import { asList, type Dict, isDict, isList, numeric, type Value } from "../../../../shared/values/value.ts";
import { JobRecords } from "../../../jobs/records.ts";
import { type Master, perMaster } from "../../../services.ts";
import type * as shapes from "../shapes/common.ts";
import { Mask } from "./mask.ts";

/** One minion's part in one job. */
export interface Part {
  readonly minion: string;
  readonly jid: string;
  readonly function: string;
  readonly hasSecretAnswer: boolean;
  /** Absent while it runs. */
  readonly reply?: Reply;
  readonly cause?: string;
}

export const targetView = ({ expression, type }: Target): shapes.Target => ({
  expression: isList(expression) ? expression.map(str).join(",") : str(expression),
  type,
});

/** A mask that knows the secrets in these minions' cached pillars too. */
export async function maskFor(master: Master, minions: Iterable<string>, mask = new Mask()): Promise<Mask> {
  const found = await Promise.all([...new Set(minions)].map((id) => master.minions.get(id)));
  return found.length ? mask.knowing(...found.map((minion) => minion?.pillar)) : mask;
}

const recordsOf = perMaster(({ store }) => new JobRecords(store));

/** A mask that knows the secrets among a job's arguments, such as its pillar data, which an answer may repeat. */
export const maskOfJob = async (master: Master, jid: string): Promise<Mask> =>
  new Mask().knowing((await recordsOf(master).request(jid))?.call.kwargs);

function statusOf(result: Dict): shapes.StateResult["status"] {
  if (hasFailed(result)) return "failed";
  if (result.get("result") === null) return "would change";
  return hasChanges(result) ? "changed" : "unchanged";
}

function stateView(tag: string, result: Dict, mask: Mask): shapes.StateResult {
  const [module, id = "", ...rest] = tag.split("_|-");
  const [sls, duration] = [result.get("__sls__"), numeric(result.get("duration"))];
  const warnings = asList(result.get("warnings")).map((warning) => mask.text(str(warning)));
  return {
    id: mask.text(id),
    function: `${module}.${rest.at(-1)}`,
    name: mask.text(rest.slice(0, -1).join("_|-")),
    sls: typeof sls === "string" ? sls : undefined,
    status: statusOf(result),
    comment: mask.text(asList(result.get("comment")).map(str).join("\n")),
    ...mask.changes(result),
    warnings: warnings.length ? warnings : undefined,
    duration: Number.isFinite(duration) ? Number(duration) : undefined,
  };
}

/** Nothing unless the value is the results of a state run. */
function stateViews(value: Value, mask: Mask): shapes.StateResult[] | undefined {
  const results = statesIn(value).filter(([tag]) => str(tag).split("_|-").length >= 4);
  if (!results.length || !isDict(value) || results.length < value.size) return undefined;
  return results
    .sort(([, a], [, b]) => Number(a.get("__run_num__")) - Number(b.get("__run_num__")))
    .map(([tag, result]) => stateView(str(tag), result, mask));
}

export const partOf = (job: Omit<Part, "reply" | "cause">, reply: Reply | undefined): Part => ({
  ...job,
  reply,
  cause: reply && causeOf(reply),
});

export function resultView(part: Part, mask: Mask): shapes.MinionResult {
  const { minion, jid, function: name, reply, cause } = part;
  if (!reply) return { minion, jid, function: name, status: "running" };
  const status = cause && reply.status === "succeeded" ? "failed" : reply.status;
  const head = { minion, jid, function: name, status, retcode: reply.retcode } as const;
  if (!answered(reply)) return { ...head, cause: mask.maybe(cause) };
  if (part.hasSecretAnswer) return { ...head, cause: cause && "Its answer is secret.", value: MASK };
  const states = stateViews(reply.value, mask);
  return { ...head, cause: mask.maybe(cause), ...(states ? { states } : { value: mask.data(reply.value) }) };
}

const weightOf = ({ reply, cause }: Part): number => (cause ? 0 : reply ? 2 : 1);

/** The parts that a query asks for, failures first, each with the mask for its minion. */
export async function chooseParts<P extends Part>(
  master: Master,
  parts: readonly P[],
  { minion = "*", limit }: { minion?: string; limit: number },
  mask?: Mask,
): Promise<{ chosen: (readonly [P, Mask])[]; total: number }> {
  const wanted = parts.filter((part) => fnmatch(part.minion, minion)).sort((a, b) => weightOf(a) - weightOf(b));
  const chosen = wanted
    .slice(0, limit)
    .map(async (part) => [part, await maskFor(master, [part.minion], mask)] as const);
  return { chosen: await Promise.all(chosen), total: wanted.length };
}
