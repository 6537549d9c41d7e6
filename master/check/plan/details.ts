// What a plan says of orchestration steps, beyond the result of their dry run.

import { messageOf, UserError } from "../../../shared/errors.ts";
import { flag, readAs } from "../../../shared/functions/args.ts";
import type { Call, Reply, Target } from "../../../shared/functions/fleet.ts";
import { maskCall } from "../../../shared/functions/secrets.ts";
import type { Node } from "../../../shared/state/graph.ts";
import { brief } from "../../../shared/steps/causes.ts";
import { fleetOf } from "../../../shared/steps/local-fleet.ts";
import { describeTarget } from "../../../shared/steps/on-minions.ts";
import { orchestrations } from "../../../shared/steps/orchestrations.ts";
import { repr, str } from "../../../shared/values/repr.ts";
import { truthy } from "../../../shared/values/value.ts";
import { catalogueOf, type NamedCall, readableCalls } from "../calls.ts";
import { callArguments, unknownFunctions } from "../lint/definitions.ts";
import type { Subject } from "../subject.ts";
import { groupReplies } from "./groups.ts";
import { type Group, type Prediction, type Verdict, weightiest } from "./prediction.ts";

export interface DryRun {
  readonly node: Node;
  readonly subject: Subject;
  readonly verdict: Verdict;
  /** What minions answered to the dry runs of states that the step asked of them. */
  readonly replies: readonly Reply[];
  /** The minions that earlier steps would make. */
  readonly newcomers: readonly string[];
  /** Plans the orchestration that a runner's call starts. */
  planNested(call: Call): Promise<Verdict>;
}

type Detailer = (run: DryRun) => Verdict | Promise<Verdict>;

const lines = (...all: (string | false | undefined)[]): string | undefined =>
  all.filter(Boolean).join("\n") || undefined;

const subsetNote = ({ low }: Node): string | false =>
  truthy(low.get("subset")) && `The run picks its own ${str(low.get("subset") ?? "")} of the minions that match.`;

function targetIn({ low }: Node): Target {
  const type = str(low.get("tgt_type") ?? low.get("expr_form") ?? "glob");
  return { expression: low.get("tgt") ?? null, type, ssh: readAs(flag(), low.get("ssh") ?? false) };
}

const minionsOf = ({ node, subject }: DryRun): Promise<string[]> => fleetOf(subject.context).resolve(targetIn(node));

/** The minions' own answers take the place of the step's comment and changes. */
function onMinions({ verdict, replies }: DryRun, note?: string | false, more: readonly Group[] = []): Verdict {
  const groups = [...groupReplies(replies), ...more];
  if (verdict.action === "fail") return { ...verdict, comment: undefined, changes: undefined, groups };
  const all = groups.flatMap((group): readonly Pick<Verdict, "action">[] => group.states ?? [group]);
  const good = all.filter(({ action }) => action !== "fail");
  const excused = good.length < all.length && "The step excuses the minions that would fail.";
  return { action: weightiest(good), comment: lines(note, excused), warnings: verdict.warnings, groups };
}

const applyingStates: Detailer = (run) => {
  if (run.verdict.action !== "fail" && truthy(run.node.low.get("test"))) {
    return { action: "none", comment: "It is a dry run itself." };
  }
  return run.replies.length ? onMinions(run, subsetNote(run.node)) : run.verdict;
};

/** A rollout asks every node but those that an operator has disabled. */
const rollingOut: Detailer = async (run) => {
  if (!run.replies.length && run.verdict.action === "fail") return run.verdict;
  const asked = new Set(run.replies.map(({ minion }) => minion));
  const minions = (await minionsOf(run)).filter((minion) => !asked.has(minion));
  const disabled: Group[] = minions.length ? [{ minions, action: "skip", comment: "Disabled in the balancer." }] : [];
  const note = run.verdict.action !== "none" && "Each node that changes is drained first, and restored after.";
  return onMinions(run, note, disabled);
};

async function describeCall({ context }: Subject, named: NamedCall): Promise<string> {
  const {
    function: name,
    args,
    kwargs,
  } = maskCall(named.call, await catalogueOf(context, named).find(named.call.function));
  return brief(
    `${name}(${[...args.map((value) => repr(value)), ...[...kwargs].map(([key, value]) => `${str(key)}=${repr(value)}`)].join(", ")})`,
  );
}

const isNested = ({ kind, call }: NamedCall): boolean => kind === "runners" && orchestrations.has(call.function);

async function ofCall(run: DryRun, named: NamedCall): Promise<Verdict> {
  return isNested(named)
    ? run.planNested(named.call)
    : { action: "unknown", comment: await describeCall(run.subject, named) };
}

/** A dry run does not look at the function that a step would call, so its name and arguments are checked here. */
const calling =
  (detail: (run: DryRun, calls: NamedCall[]) => Promise<Verdict>): Detailer =>
  async (run) => {
    const { node, subject, verdict } = run;
    if (verdict.action !== "unknown") return verdict;
    const faults = [...(await unknownFunctions(node, subject)), ...(await callArguments(node, subject))];
    if (faults.length) return { action: "fail", comment: faults.join("\n") };
    return { warnings: verdict.warnings, ...(await detail(run, await readableCalls(node, subject.context))) };
  };

const oneCall = async (run: DryRun, [named]: NamedCall[]): Promise<Verdict> =>
  named ? ofCall(run, named) : run.verdict;

async function callOnMinions(run: DryRun, calls: NamedCall[]): Promise<Verdict> {
  const minions = await minionsOf(run);
  if (!minions.length) return { action: "fail", comment: `No minion matches ${describeTarget(targetIn(run.node))}.` };
  const { comment } = await oneCall(run, calls);
  return { action: "unknown", comment: lines(subsetNote(run.node)), groups: [{ minions, action: "unknown", comment }] };
}

async function severalCalls(run: DryRun, calls: NamedCall[]): Promise<Verdict> {
  const steps: Prediction[] = [];
  for (const named of calls)
    steps.push({ id: named.id ?? "", function: named.call.function, ...(await ofCall(run, named)) });
  return { action: weightiest(steps), steps };
}

const DETAILERS = new Map<string, Detailer>([
  ["salt.state", applyingStates],
  ["salt.rollout", rollingOut],
  ["salt.function", calling(callOnMinions)],
  ["salt.runner", calling(oneCall)],
  ["salt.wheel", calling(oneCall)],
  ["salt.parallel_runners", calling(severalCalls)],
]);

export async function detailed(run: DryRun): Promise<Verdict> {
  try {
    const mayReachNewcomers = run.newcomers.length > 0 && run.node.module === "salt" && run.node.low.has("tgt");
    if (mayReachNewcomers && !(await minionsOf(run)).some((minion) => !run.newcomers.includes(minion))) {
      return { action: "unknown", comment: `No minion matches ${describeTarget(targetIn(run.node))} yet.` };
    }
    const verdict = (await DETAILERS.get(run.node.state.function)?.(run)) ?? run.verdict;
    if (!mayReachNewcomers || verdict.action === "fail") return verdict;
    const comment = lines(verdict.comment, `It may also reach the new minions: ${brief(run.newcomers.join(", "))}.`);
    return { ...verdict, action: verdict.action === "none" ? "unknown" : verdict.action, comment };
  } catch (error) {
    if (error instanceof UserError) return { action: "fail", comment: messageOf(error) };
    throw error;
  }
}
