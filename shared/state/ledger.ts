// The results of a run so far, and the states that are still running beside it.
import type { WritingContext } from "../functions/context.ts";
import { truthy, type Value } from "../values/value.ts";
import { announce, asksToReload, reload } from "./aftermath.ts";
import type { Executed } from "./execute.ts";
import type { Node } from "./graph.ts";
import type { RunOptions } from "./hooks.ts";
import { hasFailed, type Result } from "./results.ts";
import { stateOptions } from "./state.options.ts";

export class Ledger {
  readonly results = new Map<Value, Result>();
  /** Set when a `failhard` state has failed. */
  halted = false;
  readonly #running = new Map<Node, Promise<Result | undefined>>();
  #count = 0;

  constructor(
    private readonly context: WritingContext,
    private readonly options: RunOptions,
    private readonly length: number,
  ) {}

  resultOf(node: Node): Result | undefined {
    return this.results.get(node.state.tag);
  }

  hasStarted(node: Node): boolean {
    return this.results.has(node.state.tag) || this.#running.has(node);
  }

  /** Whether there is anything to `join`. */
  get hasRunning(): boolean {
    return this.#running.size > 0;
  }

  /** Numbers a result that belongs to no state of the graph. */
  add(tag: string, result: Result): void {
    this.results.set(tag, result.set("__run_num__", this.#count++));
  }

  /** Enters the result of a state that its requisites or its arguments kept from running. */
  settle(node: Node, result: Result): Promise<void> | void {
    this.add(node.state.tag, result);
    return this.#ended(node, result);
  }

  /** Most states leave nothing to wait for. */
  finish(node: Node, { result, attempts }: Executed): Promise<void> | void {
    this.#count += attempts - 1;
    this.add(node.state.tag, result);
    if (!asksToReload(node)) return this.#ended(node, result);
    return reload(node, result, this.context).then(() => this.#ended(node, result));
  }

  /** A parallel state is numbered as it starts, and counts only once it is joined, so that timing decides nothing. */
  detach(node: Node, execution: Promise<Pick<Executed, "result"> | undefined>): void {
    const number = this.#count++;
    const running = execution.then(async (executed) => {
      if (!executed) return undefined; // The run ended while it waited for others.
      const { result } = executed;
      result.set("__run_num__", number);
      if (!result.has("skip_watch")) result.set("__parallel__", true);
      await this.#tell(node, result);
      return result;
    });
    running.catch(() => {}); // It is thrown where the state is joined.
    this.#running.set(node, running);
  }

  async join(nodes: Iterable<Node> = [...this.#running.keys()]): Promise<void> {
    for (const node of nodes) {
      const running = this.#running.get(node);
      if (!running) continue;
      const result = await running;
      if (!this.#running.delete(node) || !result) continue;
      this.results.set(node.state.tag, result);
      await reload(node, result, this.context);
      this.#haltIfHard(node, result);
    }
  }

  #ended(node: Node, result: Result): Promise<void> | void {
    this.#haltIfHard(node, result);
    if (this.options.observer || this.#firesProgress || node.low.has("fire_event")) return this.#tell(node, result);
  }

  get #firesProgress(): boolean {
    return this.options.events ?? stateOptions.read(this.context.config).state_events;
  }

  async #tell(node: Node, result: Result): Promise<void> {
    await this.options.observer?.ended?.(node.state, result);
    await announce(node, result, this.context, { progress: this.#firesProgress, length: this.length });
  }

  #haltIfHard({ low }: Node, result: Result): void {
    const usual = this.options.failhard ?? stateOptions.read(this.context.config).failhard;
    if (hasFailed(result) && !this.options.test && truthy(low.get("failhard") ?? usual)) this.halted = true;
  }
}
