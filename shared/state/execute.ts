// All the attempts at a state whose requisites are met, each a step of the journal.
import type { WritingContext } from "../functions/context.ts";
import { type Journal, journalOf, LostError, noJournal, sleepUntil } from "../functions/journal.ts";
import type { Declared } from "../functions/state.ts";
import { str } from "../values/repr.ts";
import { toDict } from "../values/value.ts";
import { type Attempt, attemptState } from "./attempt.ts";
import type { Node } from "./graph.ts";
import { addWarnings, commentOf, hasChanges, hasFailed, now, type Result, resultOf, stamp } from "./results.ts";
import { pauseOf, type Retry, readRetry } from "./retry.ts";
import { stateOptions } from "./state.options.ts";

export interface Execution extends Attempt {
  /** The watched states that changed. */
  readonly triggers: readonly Node[];
}

export interface Executed {
  readonly result: Result;
  /** How many attempts it took. Salt's run numbers count them. */
  readonly attempts: number;
}

function environmentOf({ low }: Node, context: WritingContext): string {
  const asked = stateOptions.read(context.config).lock_saltenv ? undefined : low.get("saltenv");
  return str(asked ?? low.get("__env__") ?? context.saltenv);
}

class Executor {
  #attempts = 0;

  constructor(
    private readonly execution: Execution,
    private readonly context: WritingContext,
    private readonly journal: Journal,
  ) {}

  async run(): Promise<Executed> {
    const { node, binding, hook, triggers } = this.execution;
    const [started, warnings] = [now(), [...node.warnings, ...binding.warnings]];
    const retry = readRetry(node.low, warnings);
    let result: Result;
    try {
      result = await this.#retried(hook, retry);
      const isCalm = !hasChanges(result) && !result.has("skip_watch");
      if (isCalm && triggers.length && binding.definition.onWatch) result = await this.#retried("onWatch", retry);
    } catch (error) {
      if (!(error instanceof LostError)) throw error;
      result = resultOf(node, { result: false, comment: error.message });
    }
    if (this.context.journal && !this.execution.options.test) await this.#carryChanges(result);
    return { result: stamp(node, addWarnings(result, warnings), started), attempts: this.#attempts };
  }

  /** What a failed try changed still counts after `resume`, or the restart that waits for it would never come. */
  async #carryChanges(result: Result): Promise<void> {
    if (hasFailed(result)) {
      if (hasChanges(result)) await this.journal.step("changed", () => true, { idempotent: true, lasting: true });
    } else if (!hasChanges(result) && this.journal.recorded("changed")) {
      result.set("changes", toDict({ before_resume: "An earlier try failed, and may have changed something." }));
    }
  }

  async #retried(hook: Attempt["hook"], retry: Retry | undefined): Promise<Result> {
    const { node, options } = this.execution;
    const earlier: string[] = [];
    for (let attempt = 1; ; attempt++) {
      const result = await this.#once(hook);
      if (!retry || options.test) return result;
      if (result.get("result") !== retry.until && attempt < retry.attempts) {
        const deadline = await this.journal.deadline(`wait ${this.#attempts}`, pauseOf(retry));
        await options.observer?.retrying?.(node.state, { attempt, deadline, result });
        await sleepUntil(deadline, this.context.job.stopping);
        if (!this.context.job.stopping.aborted) {
          earlier.push(`Attempt ${attempt} gave ${str(result.get("result") ?? null)}: ${commentOf(result)}`);
          continue;
        }
      }
      return result.set("comment", [...earlier, commentOf(result)].join("\n"));
    }
  }

  /** A journalled result is a copy, so that adding to it leaves the journal's alone. */
  async #once(hook: Attempt["hook"]): Promise<Result> {
    const { node, binding, options, triggers } = this.execution;
    const state: Declared =
      hook === "plan" && !triggers.length ? node.state : { ...node.state, triggers: triggers.map((one) => one.state) };
    // A spread that adds fields is several times slower.
    const context = Object.assign({}, this.context, { state, saltenv: environmentOf(node, this.context) });
    const attempt = hook === this.execution.hook ? this.execution : { ...this.execution, hook };
    if (!context.journal) {
      this.#attempts++;
      return resultOf(node, await attemptState(attempt, context));
    }
    const work = async (journal: Journal): Promise<Result> =>
      resultOf(node, await attemptState(attempt, { ...context, journal }));
    const idempotent = options.test || binding.definition.idempotent;
    return new Map(await this.journal.step(`attempt ${++this.#attempts}`, work, { idempotent, again: hasFailed }));
  }
}

/** An `onfail` state; or one that follows a `prereq` state whose target has failed, as a restore follows a drain. */
function answersFailure({ node, results }: Execution): boolean {
  const failed = ({ state }: Node): boolean => results.get(state.tag)?.get("result") === false;
  const preparedInVain = ({ needs }: Node): boolean => needs.get("prereq")?.some(failed) ?? false;
  return [...node.needs].some(
    ([kind, targets]) => kind.startsWith("onfail") || (!kind.startsWith("prereq") && targets.some(preparedInVain)),
  );
}

/** A state's real run, or the prediction that a `prereq` asks of it. */
type Step = "state" | "prediction";

export const execute = (step: Step, execution: Execution, context: WritingContext): Promise<Executed> =>
  context.journal ? executeAsStep(step, execution, context) : new Executor(execution, context, noJournal).run();

async function executeAsStep(step: Step, execution: Execution, context: WritingContext): Promise<Executed> {
  const { node } = execution;
  const scopeOf = ({ state }: Node): Journal => journalOf(context).scope(state.tag);
  const isAnswer = answersFailure(execution);
  const again = ({ result }: Executed): boolean | "whole" => hasFailed(result) || (isAnswer && "whole");
  // By the time of a `resume`, a drain may have been undone, and a prediction be out of date.
  const prepared = step === "prediction" ? [node] : (node.needs.get("prereq") ?? []);
  const prepares = prepared.map((target) => scopeOf(target).idOf("state"));
  const work = (journal: Journal): Promise<Executed> => new Executor(execution, context, journal).run();
  const done = await scopeOf(node).step(step, work, { idempotent: true, lasting: true, again, prepares });
  return { ...done, result: new Map(done.result) };
}

/** Whether an earlier life of the run finished this state. */
export const wasExecuted = ({ state }: Node, context: WritingContext): boolean =>
  journalOf(context).scope(state.tag).recorded("state") !== undefined;
