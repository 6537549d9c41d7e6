// One attempt at one state: guards, slots, plan, apply and `check_cmd`.
import { messageOf, UserError } from "../errors.ts";
import { call } from "../functions/call.ts";
import { journalOf } from "../functions/journal.ts";
import { type ApplyContext, isPending, NOT_YET_KNOWN, type Plan, type Report } from "../functions/state.ts";
import type { Exec } from "../host/exec.ts";
import { str } from "../values/repr.ts";
import { asList, type Dict, type Value } from "../values/value.ts";
import { type Binding, bindArguments, declares, ownArguments, readUmask } from "./arguments.ts";
import { about, type Node } from "./graph.ts";
import { checkGuards, checkOutcome } from "./guards.ts";
import type { RunOptions } from "./hooks.ts";
import { GUARDS } from "./keywords.ts";
import { resolveReferences } from "./references.ts";
import { hasSlots, resolveArguments } from "./slots.ts";
import { stateOptions } from "./state.options.ts";

export interface Attempt {
  readonly node: Node;
  readonly binding: Binding;
  readonly hook: "plan" | "onWatch";
  readonly options: RunOptions;
  readonly results: ReadonlyMap<Value, Dict>;
  /** Called when the guards have let the state through. */
  readonly onAdmitted?: () => void;
  /** The states that may do their work together with this one. */
  readonly companions?: () => Promise<Binding[]>;
}

/** Arguments that a state cannot take, each with its place. No `check_cmd` makes that a success. */
class Refusal extends UserError {}

/** `runas` and `umask` reach every command of a state whose definition does not take them itself. */
function confined(context: ApplyContext, { node: { low }, binding: { definition } }: Attempt): ApplyContext {
  const user = declares(definition, "runas") || low.get("runas") == null ? undefined : str(low.get("runas") ?? "");
  const umask = declares(definition, "umask") ? undefined : readUmask(low);
  if (user === undefined && umask === undefined) return context;
  const exec: Exec = (argv, options) =>
    context.exec(argv, { ...options, user: options?.user ?? user, umask: options?.umask ?? umask });
  return { ...context, exec };
}

/** The umask that the process needs for a state's own files. The master's serves every run, so it is left alone. */
export const processUmask = ({ low }: Node, { definition }: Binding, role: string): number | undefined =>
  role === "master" || declares(definition, "umask") ? undefined : readUmask(low);

async function meetsGlobalConditions({ state, module }: Node, context: ApplyContext): Promise<boolean> {
  const conditions = stateOptions.read(context.config).global_state_conditions;
  const targets = ["*", module, state.function].flatMap((key) => conditions.get(key) ?? []);
  for (const target of targets) if (await call(context, "match.compound", [target])) return true;
  return !targets.length;
}

const overlay = (planned: Report, done: Report, result: boolean | null, comment: string): Report => ({
  result: done.result === undefined ? result : done.result,
  changes: done.changes ?? planned.changes,
  liveChanges: done.liveChanges,
  comment: done.comment ?? comment,
  warnings: planned.warnings ? [...planned.warnings, ...(done.warnings ?? [])] : done.warnings,
  extra: planned.extra ? { ...planned.extra, ...done.extra } : done.extra,
});

/** What a plan says when it is not applied. */
function predict(plan: Plan, name: string): Report | Promise<Report> {
  const comment = plan.comment ?? `${name} would be changed.`;
  if (plan.kind === "deferred")
    return Promise.resolve(plan.predict()).then((report) => overlay(plan, report, null, comment));
  return overlay({}, plan, plan.kind === "change" ? null : plan.kind === "unchanged", comment);
}

/** A failed merge costs nothing but time: each state then does its own work, and reports its own failure. */
async function mergeCompanions(attempt: Attempt, { definition, bound }: Binding, context: ApplyContext): Promise<void> {
  const others = definition.merge && attempt.hook === "plan" ? ((await attempt.companions?.()) ?? []) : [];
  if (!others.length) return;
  await definition.merge?.([bound, ...others.map((other) => other.bound)], context).catch((error: unknown) => {
    context.log.warning(`The ${context.state.function} states could not be applied together: ${messageOf(error)}`);
  });
}

async function planAndApply(attempt: Attempt, binding: Binding, context: ApplyContext): Promise<Report> {
  const { definition, bound } = binding;
  const name = str(attempt.node.low.get("name") ?? "");
  const plan = await (attempt.hook === "plan" ? definition.plan(bound, context) : definition.onWatch?.(bound, context));
  if (!plan) throw new UserError(`${context.state.function} has nothing to do when another state changes.`);
  if (attempt.options.test || !("apply" in plan)) return predict(plan, name);
  await mergeCompanions(attempt, binding, context);
  const done = (await plan.apply(context)) ?? {};
  // What was predicted did not happen if the apply failed.
  const planned = done.result === false ? { ...plan, changes: undefined } : plan;
  return overlay(planned, done, true, done.result === false ? `${name} could not be changed.` : `${name} was changed.`);
}

function failure(error: unknown, { low, state }: Node, context: ApplyContext): Report {
  const isExplained = error instanceof UserError || (error instanceof Error && "syscall" in error);
  if (!isExplained) context.log.error(`${state.function} '${state.id}' broke: ${(error as Error)?.stack ?? error}`);
  const hasPlace = error instanceof Refusal || (error instanceof UserError && error.place);
  return { result: false, comment: hasPlace ? messageOf(error) : about(low, undefined, messageOf(error)) };
}

async function perform(attempt: Attempt, context: ApplyContext, warnings: string[]): Promise<Report> {
  const { node, options, results } = attempt;
  const scope = { context, results, kinds: options.slots };
  // Their verdict is a step, or a state that is taken up after a crash could be spared by its own first half.
  const spared =
    GUARDS.some((guard) => node.low.has(guard)) &&
    (await journalOf(context).step("guards", () => checkGuards(node.low, scope, warnings), { idempotent: true }));
  if (spared) return { comment: spared, extra: { skip_watch: true } };
  if (options.mock) return { comment: "Not called, mocked" };
  const hasConditions = stateOptions.read(context.config).global_state_conditions.size > 0;
  if (hasConditions && !(await meetsGlobalConditions(node, context))) {
    return { result: null, comment: "Not run: this minion does not meet the option global_state_conditions." };
  }
  attempt.onAdmitted?.();
  const { definition, written } = attempt.binding;
  const isSlotted = [...written.values()].some(hasSlots);
  // A step too, so that a state that is taken up after a crash goes on with the same values.
  const resolved = (): Promise<Dict> =>
    journalOf(context).step("slots", () => resolveArguments(written, scope), { idempotent: true });
  const binding = isSlotted ? bindArguments(node, definition, await resolved()) : attempt.binding;
  if (binding.faults.length) throw new Refusal(binding.faults.join("\n"));
  const umask = processUmask(node, binding, context.config.role);
  const before = umask === undefined ? undefined : process.umask(umask);
  try {
    const report = await planAndApply(attempt, binding, context);
    return isSlotted ? { ...report, extra: { name: binding.written.get("name"), ...report.extra } } : report;
  } catch (error) {
    return failure(error, node, context);
  } finally {
    if (before !== undefined) process.umask(before);
  }
}

/** A change that a dry run only predicts cannot be checked yet. */
async function checked(report: Report, { node, binding, options }: Attempt, context: ApplyContext): Promise<Report> {
  const commands = declares(binding.definition, "check_cmd") ? [] : asList(node.low.get("check_cmd"));
  if (!commands.length || report.result === null || options.mock) return report;
  const fault = await checkOutcome(commands, context).catch(messageOf);
  return { ...report, result: !fault, comment: `${report.comment}\n${fault ?? "check_cmd succeeded."}`.trim() };
}

async function attemptResolved(attempt: Attempt, outer: ApplyContext): Promise<Report> {
  const context = confined(outer, attempt);
  const warnings: string[] = [];
  let report: Report;
  try {
    report = await perform(attempt, context, warnings);
    if (attempt.node.low.has("check_cmd")) report = await checked(report, attempt, context);
  } catch (error) {
    report = failure(error, attempt.node, context);
  }
  return warnings.length ? { ...report, warnings: [...(report.warnings ?? []), ...warnings] } : report;
}

/** Only a resource can be planned around a value that is not known yet, and only if it is known which one it is. */
async function attemptWithReferences(attempt: Attempt, context: ApplyContext): Promise<Report> {
  const { low, pending } = resolveReferences(attempt.node, attempt.results, attempt.options.test ?? false);
  const [node, { definition }] = [{ ...attempt.node, low }, attempt.binding];
  const binding = bindArguments(node, definition, ownArguments(low, definition));
  const isGuarded = GUARDS.some((guard) => pending.includes(guard));
  if (pending.length && (!definition.resource || binding.faults.length || isGuarded || isPending(low.get("name")))) {
    return { result: null, comment: pending.map((name) => `${name}: ${NOT_YET_KNOWN}`).join("\n"), extra: { pending } };
  }
  const state = { ...context.state, written: new Map([...context.state.written, ...ownArguments(low, definition)]) };
  const report = await attemptResolved({ ...attempt, node, binding }, { ...context, state });
  return { ...report, extra: { name: low.get("name"), ...report.extra } };
}

/** It never throws: an error is the state's failure. */
export function attemptState(attempt: Attempt, context: ApplyContext): Promise<Report> {
  if (!attempt.node.references) return attemptResolved(attempt, context);
  return attemptWithReferences(attempt, context).catch((error: unknown) => failure(error, attempt.node, context));
}
