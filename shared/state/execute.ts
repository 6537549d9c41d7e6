// All the attempts at a state whose requisites are met, each a step of the journal.
import type { WritingContext } from "../functions/context.ts";
import { type Journal, journalOf, LostError, sleepUntil } from "../functions/journal.ts";
import type { Declared } from "../functions/state.ts";
import { str } from "../values/repr.ts";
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
    return { result: stamp(node, addWarnings(result, warnings), started), attempts: this.#attempts };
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

  /** The result is a copy, so that adding to it leaves the journal's alone. */
  async #once(hook: Attempt["hook"]): Promise<Result> {
    const { node, binding, options, triggers } = this.execution;
    const state: Declared =
      hook === "plan" ? node.state : { ...node.state, triggers: triggers.map((one) => one.state) };
    const context = { ...this.context, state, saltenv: environmentOf(node, this.context) };
    const work = async (journal: Journal): Promise<Result> =>
      resultOf(
        node,
        await attemptState({ ...this.execution, hook }, context.journal ? { ...context, journal } : context),
      );
    const idempotent = options.test || binding.definition.idempotent;
    return new Map(await this.journal.step(`attempt ${++this.#attempts}`, work, { idempotent, again: hasFailed }));
  }
}

const answersFailure = ({ needs }: Node): boolean => [...needs.keys()].some((kind) => kind.startsWith("onfail"));

/** `step` tells a state's real run from the prediction that a `prereq` asks of it. */
export async function execute(
  step: "state" | "prediction",
  execution: Execution,
  context: WritingContext,
): Promise<Executed> {
  const { node } = execution;
  const again = ({ result }: Executed): boolean | "whole" => hasFailed(result) || (answersFailure(node) && "whole");
  const work = (journal: Journal): Promise<Executed> => new Executor(execution, context, journal).run();
  const done = await journalOf(context)
    .scope(node.state.tag)
    .step(step, work, { idempotent: true, lasting: true, again });
  return { ...done, result: new Map(done.result) };
}

/** Whether an earlier life of the run finished this state. */
export const wasExecuted = ({ state }: Node, context: WritingContext): boolean =>
  journalOf(context).scope(state.tag).recorded("state") !== undefined;
