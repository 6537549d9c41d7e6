// What a step's minions answered: from the journal, which outlasts the jobs, and for jobs in flight from those.
import { hasSecretAnswer } from "../../../../shared/functions/secrets.ts";
import { decode } from "../../../../shared/protocol/codec.ts";
import type { Executed } from "../../../../shared/state/execute.ts";
import { hasChanges } from "../../../../shared/state/results.ts";
import { statesIn } from "../../../../shared/steps/causes.ts";
import type { Dispatched, Verdict } from "../../../../shared/steps/dispatch.ts";
import type { Entry } from "../../../../shared/steps/journal/entries.ts";
import { RunRecords } from "../../../runs/records.ts";
import type { Asker } from "../handler.ts";
import type { StepDetail } from "../shapes/runs.ts";
import type { Tile } from "./board.ts";
import { chooseParts, type Part, partOf, resultView } from "./results.ts";
import type { RunDrawing } from "./run.ts";

type StepPart = Part & { readonly phase?: string };

/** The purposes of a rollout's jobs that are shown when they go well. The others work its balancer, or read grains. */
const PHASES = new Set(["dry run", "apply", "check", "rollback"]);

const outcomeOf = ({ status, outcome }: Entry): unknown => (status === "returned" && outcome ? decode(outcome) : null);

function verdictsIn(entry: Entry): Verdict[] {
  const { verdicts } = (outcomeOf(entry) ?? {}) as Partial<Dispatched>;
  return Array.isArray(verdicts) ? verdicts : [];
}

async function partsOf({ master }: Asker, tile: Tile, entries: readonly Entry[]): Promise<StepPart[]> {
  const judged = new Map<string, Verdict[]>([...tile.jobs.keys()].map((jid) => [jid, []]));
  for (const verdict of entries.flatMap(verdictsIn)) {
    if (!judged.get(verdict.jid)?.push(verdict)) judged.set(verdict.jid, [verdict]);
  }
  const parts = [...judged].map(async ([jid, verdicts]): Promise<StepPart[]> => {
    const sent = tile.jobs.get(jid);
    const record = sent && verdicts.length ? undefined : await master.jobs.find(jid);
    const job = {
      jid,
      function: sent?.function ?? record?.call.function ?? "",
      phase: tile.rollout && sent?.purpose,
    };
    // Where nobody knows what was called, only the results of states are safe to show.
    const isSecret = (verdict?: Verdict): boolean =>
      sent?.hasSecretAnswer ??
      (record
        ? hasSecretAnswer(record.call)
        : !statesIn(verdict?.value ?? null).some(([, one]) => one.has("__run_num__")));
    if (verdicts.length) {
      return verdicts.map((reply) => ({
        ...job,
        hasSecretAnswer: isSecret(reply),
        minion: reply.minion,
        reply,
        cause: reply.cause,
      }));
    }
    const replies = new Map(record?.replies.map((reply) => [reply.minion, reply]));
    return (record?.minions ?? []).map((minion) =>
      partOf({ ...job, hasSecretAnswer: isSecret(), minion }, replies.get(minion)),
    );
  });
  return withoutRetries((await Promise.all(parts)).flat());
}

/** A check is tried until it passes, so only the last of each series counts. */
function withoutRetries(parts: readonly StepPart[]): StepPart[] {
  const next = new Map<string, string | undefined>();
  const kept = parts.toReversed().filter(({ minion, phase, cause }) => {
    if (phase !== undefined && !PHASES.has(phase)) return Boolean(cause);
    const isRetried = phase === "check" && next.get(minion) === "check";
    next.set(minion, phase);
    return !isRetried;
  });
  return kept.reverse();
}

/** The caller has got the run from the principal. */
export async function stepDetail(
  asker: Asker,
  run: string,
  drawing: RunDrawing,
  tile: Tile,
  query: { minion?: string; limit: number },
): Promise<StepDetail> {
  const { master, principal } = asker;
  const { board, mask } = drawing;
  const { key, function: name } = tile.step;
  const all = await new RunRecords(master.store).entries(run);
  const entries = all.filter(({ path }) => path.startsWith(key) && board.around(path) === tile);
  const parts = await partsOf(asker, tile, entries);
  const seen = await Promise.all(parts.map(({ minion }) => principal.sees(minion)));
  const { chosen, total } = await chooseParts(
    master,
    parts.filter((_, index) => seen[index]),
    query,
    mask,
  );
  const results = chosen.map(([part, own]) => ({ ...resultView(part, own), phase: part.phase }));

  // The changes of the others repeat what their minions and inner steps show, without saying whose answers they are.
  const hasInner = [...board.tiles.values()].some(({ step }) => step.parent === key);
  const isPlain = !parts.length && !hasInner && name !== "salt.parallel_runners";
  const own = isPlain ? entries.find(({ path }) => path === `${key}/state`) : undefined;
  const result = own && (outcomeOf(own) as Executed | null)?.result;
  return {
    step: await drawing.step(tile),
    results,
    total,
    changes: result && hasChanges(result) ? mask.mapping(result).changes : undefined,
  };
}
