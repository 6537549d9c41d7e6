// What `salt.state` and `salt.function` share: choosing minions, pacing, and which failures are excused.
import { createHash } from "node:crypto";
import {
  anyValue,
  type Bound,
  dict,
  flag,
  integer,
  kind,
  number,
  oneOf,
  optional,
  readAs,
  secret,
  text,
  words,
} from "../functions/args.ts";
import type { Call, Target } from "../functions/fleet.ts";
import { journalOf } from "../functions/journal.ts";
import type { StateContext } from "../functions/state.ts";
import { str } from "../values/repr.ts";
import { type Dict, toDict } from "../values/value.ts";
import { answered, silent } from "./causes.ts";
import { type DispatchRequest, describeFailure, dispatch, type Verdict } from "./dispatch.ts";
import { fleetOf } from "./local-fleet.ts";

/** A count of minions, or a share of them such as `25%`. It gives the count for a total, and at least 1. */
export const countOrShare = kind<(total: number) => number>("a count above 0, or a share such as 25%", (value) => {
  const [, digits, percent] = /^\s*(\d+(?:\.\d+)?)\s*(%?)\s*$/.exec(str(value)) ?? [];
  const size = Number(digits);
  if (!(size > 0) || (!percent && !Number.isInteger(size))) return undefined;
  return (total) => (percent ? Math.max(1, Math.floor((total * size) / 100)) : size);
});

const noPacing = kind<(total: number) => number>(countOrShare().type, (value) =>
  value === 0 || value === false ? (total) => total : readAs(countOrShare(), value),
);

export const TARGET_ARGS = {
  tgt: anyValue("The minions."),
  tgt_type: optional(text("How `tgt` is read: glob, list, grain, compound and so on."), "glob"),
};

export const MINION_ARGS = {
  ...TARGET_ARGS,
  batch: optional(noPacing("How many minions work at once: a count, or a share such as `25%`.")),
  subset: optional(integer("Use only this many of the minions, picked at random from those that are connected.")),
  timeout: optional(number("Seconds to wait for a minion that is away. One that is at work is always waited for.")),
  expect_minions: optional(flag("False excuses minions that do not answer."), true),
  fail_minions: optional(words("Minions whose failure is excused."), []),
  allow_fail: optional(integer("How many other minions may fail."), 0),
  ret: optional(words("Returners that get each minion's result."), []),
  ret_config: optional(text("The name of another configuration for the returners.")),
  ret_kwargs: optional(secret(dict("Options that override the returners' own."))),
  ssh: optional(flag("`tgt` names hosts of the master's roster, which are reached over SSH."), false),
  roster: optional(oneOf(["flat"], "The kind of that roster.")),
};

type MinionArgs = Bound<typeof MINION_ARGS>;

export const targetOf = ({ tgt, tgt_type }: Bound<typeof TARGET_ARGS>): Target => ({ expression: tgt, type: tgt_type });

export const describeTarget = ({ expression, type }: Target): string =>
  `'${str(expression)}'${type === "glob" ? "" : ` (${type})`}`;

/** The same pick for a step's prediction and for its apply, and another in the next run. */
async function pickSubset(context: StateContext, minions: string[], count: number): Promise<string[]> {
  const away = new Set((await fleetOf(context).presence(minions)).flatMap((one) => (one.connected ? [] : one.minion)));
  const lot = (minion: string): string => {
    const digest = createHash("sha256").update(`${context.job.jid} ${context.state.tag} ${minion}`).digest("hex");
    return `${Number(away.has(minion))}${digest}`;
  };
  const drawn = minions.map((minion) => ({ minion, lot: lot(minion) })).sort((a, b) => (a.lot < b.lot ? -1 : 1));
  return drawn
    .slice(0, count)
    .map(({ minion }) => minion)
    .sort();
}

/** Resolves a step's target, once. After `resume` they are the same minions, less any whose keys have gone. */
export async function chooseMinions(context: StateContext, target: Target, subset?: number): Promise<string[]> {
  const [journal, fleet] = [journalOf(context), fleetOf(context)];
  const earlier = journal.recorded<string[]>("chosen");
  const choose = async (): Promise<string[]> => {
    if (earlier?.length) return fleet.resolve({ expression: earlier, type: "list", ssh: target.ssh });
    const all = await fleet.resolve(target);
    return subset && subset > 0 && subset < all.length ? pickSubset(context, all, subset) : all;
  };
  const minions = await journal.step("minions", choose, { idempotent: true });
  await journal.step("chosen", () => minions, { idempotent: true, lasting: true, again: (found) => !found.length });
  return minions;
}

/** The `failhard` of the state, else the master's. */
function failsHard({ state, config }: StateContext): boolean {
  return readAs(flag(), state.written.get("failhard") ?? config.written.get("failhard") ?? false) ?? false;
}

export interface Outcomes {
  /** Less the silent minions that `expect_minions: False` excuses. */
  readonly verdicts: Verdict[];
  readonly succeeded: boolean;
  /** What went wrong, excused or not, a line each. */
  readonly troubles: string[];
  readonly jid?: string;
}

export async function runOnMinions(
  context: StateContext,
  args: MinionArgs,
  call: Call,
  judge: DispatchRequest["judge"],
): Promise<Outcomes> {
  const target = { ...targetOf(args), ...(args.ssh && { ssh: true }) };
  const minions = await chooseMinions(context, target, args.subset);
  const unexpected = (verdict: Verdict): boolean => !args.expect_minions && silent(verdict);
  const excused = (verdict: Verdict): boolean => unexpected(verdict) || args.fail_minions.includes(verdict.minion);
  const tooMany = (all: readonly Verdict[]): boolean =>
    all.filter((verdict) => verdict.cause && !excused(verdict)).length > args.allow_fail;
  const { verdicts, untouched } = await dispatch(context, "dispatch", {
    minions,
    call,
    target,
    judge,
    window: args.batch?.(minions.length),
    halt: failsHard(context) ? tooMany : undefined,
    lasting: true,
    timeoutSeconds: args.timeout,
    returners: args.ret.length ? { names: args.ret, config: args.ret_config, kwargs: args.ret_kwargs } : undefined,
  });
  // A job that a cancel cut short is still to do, whatever failures the step allows.
  const isCutShort = context.job.stopping.aborted && verdicts.some((verdict) => verdict.cause && !unexpected(verdict));
  const over = tooMany(verdicts) || isCutShort;
  const troubles = verdicts
    .filter(({ cause }) => cause)
    .map(
      (verdict) => `${isCutShort || (over && !excused(verdict)) ? "Failed" : "Excused"} on ${describeFailure(verdict)}`,
    );
  if (untouched.length) {
    const why = context.job.stopping.aborted ? "the run was cancelled" : "of failhard";
    troubles.push(`Not started, because ${why}: ${untouched.join(", ")}`);
  }
  if (!minions.length)
    troubles.push(`No ${args.ssh ? "host of the roster" : "minion"} matches ${describeTarget(target)}.`);
  return {
    verdicts: verdicts.filter((verdict) => !unexpected(verdict)),
    succeeded: !over && !untouched.length,
    troubles,
    jid: verdicts[0]?.jid,
  };
}

/** Each minion's return. As in Salt, one that gave none shows as False. */
export const returnsOf = (verdicts: readonly Verdict[]): Dict =>
  toDict(new Map(verdicts.map((verdict) => [verdict.minion, answered(verdict) && verdict.value])));

export const listed = (verdicts: readonly Verdict[]): string => verdicts.map(({ minion }) => minion).join(", ");
