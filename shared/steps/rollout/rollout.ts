// A whole rollout. Each choice rests on stored outcomes alone, so that a replay after a crash makes the same ones.
import { messageOf, UserError } from "../../errors.ts";
import type { Context } from "../../functions/context.ts";
import { type Journal, journalOf, type NodeStanding } from "../../functions/journal.ts";
import type { Value } from "../../values/value.ts";
import { answered, hasChanges, stateRunCause } from "../causes.ts";
import { dispatch } from "../dispatch.ts";
import { stateCall } from "../state-call.ts";
import type { Settings } from "./arguments.ts";
import type { Balancer, View } from "./balancer.ts";
import { type NodeOutcome, NodeRollout } from "./node.ts";
import { keepTrying } from "./patience.ts";
import { Phases } from "./phases.ts";
import { countUp, nextWave, type Wave } from "./waves.ts";

export interface Standing {
  readonly status: NodeStanding["status"];
  readonly cause?: string;
  readonly results?: Value;
}

export interface Ending {
  readonly nodes: ReadonlyMap<string, Standing>;
  /** Why it did not go on. */
  readonly stopped?: string;
  readonly succeeded: boolean;
}

export class Rollout {
  readonly #nodes = new Map<string, Standing>();
  /** The status of each node that watchers know. */
  readonly #told = new Map<string, Standing["status"]>();
  readonly #phases: Phases;
  readonly #running = new Set<string>();
  /** How often each node was taken out or put back before a `resume`. An odd count means that it is out. */
  #moves = new Map<string, number>();

  constructor(
    /** The state's own journal, where what must outlast a `resume` is kept. */
    private readonly lasting: Journal,
    private readonly all: readonly string[],
    private readonly balancer: Balancer,
    private readonly settings: Settings,
  ) {
    this.#phases = new Phases(lasting);
  }

  #with(status: Standing["status"]): string[] {
    return this.all.filter((node) => this.#nodes.get(node)?.status === status);
  }

  get #failures(): number {
    return [...this.#nodes.values()].filter(({ cause }) => cause).length;
  }

  get #isOverBudget(): boolean {
    return this.#failures > (this.settings.max_failures?.(this.all.length) ?? 0);
  }

  #isOurs(node: string): boolean {
    return (this.#moves.get(node) ?? 0) % 2 === 1;
  }

  #ending(stopped?: string): Ending {
    return { nodes: this.#nodes, stopped, succeeded: !stopped && !this.#isOverBudget };
  }

  #tellNodes(): void {
    const nodes = [...this.#nodes].flatMap(([minion, { status, cause }]) =>
      this.#told.get(minion) === status ? [] : { minion, status, cause },
    );
    for (const { minion, status } of nodes) this.#told.set(minion, status);
    if (nodes.length) this.lasting.tell({ kind: "nodes", nodes });
  }

  #tell(): void {
    this.#tellNodes();
    const [running, failed] = [this.#running.size, this.#failures];
    const succeeded = this.#with("upgraded").length + this.#with("current").length;
    this.lasting.tell({ kind: "counts", counts: { total: this.all.length, running, succeeded, failed } });
  }

  #wave(views: View[], size: number): Wave {
    const { min_available = () => 1 } = this.settings;
    const ours = new Set(this.all.filter((node) => this.#isOurs(node)));
    const waiting = this.#with("waiting").sort((a, b) => Number(ours.has(b)) - Number(ours.has(a)));
    const wave = nextWave(waiting, views, {
      size,
      minAvailable: min_available,
      ours,
      serverOf: this.balancer.serverOf,
    });
    for (const node of wave.disabled) this.#nodes.set(node, { status: "disabled" });
    return wave;
  }

  /** Asks every node what it would change, and the balancers what they have. It changes nothing. */
  async survey(context: Context): Promise<Ending> {
    const views = await this.balancer.look(context);
    for (const { balancer, servers } of views) {
      const strangers = this.all.map(this.balancer.serverOf).filter((server) => !servers.has(server));
      if (!strangers.length) continue;
      const has = `It has: ${[...servers.keys()].join(", ")}. Where names differ, map them in balancer.servers.`;
      throw new UserError(`The backend on ${balancer} has no server ${strangers.join(", ")}. ${has}`);
    }
    for (const node of this.all) this.#nodes.set(node, { status: "waiting" });
    this.#wave(views, 0);
    this.#tellNodes();
    const request = {
      call: stateCall(this.settings, true),
      judge: stateRunCause,
      quiet: true,
      timeoutSeconds: this.settings.timeout,
    };
    for (const verdict of (await dispatch(context, "dry run", { ...request, minions: this.#with("waiting") }))
      .verdicts) {
      const { minion, jid, cause, value } = verdict;
      const results = answered(verdict) ? value : undefined;
      if (cause) this.#nodes.set(minion, { status: "dry run failed", cause: `job ${jid}: ${cause}`, results });
      else if (hasChanges(value) || this.#isOurs(minion)) this.#nodes.set(minion, { status: "waiting", results });
      else this.#nodes.set(minion, { status: "current" });
    }
    this.#tellNodes();
    return this.#ending();
  }

  async run(context: Context): Promise<Ending> {
    const countMoves = (node: string): number => {
      let count = 0;
      while (this.lasting.recorded(`move ${count + 1} of ${node}`)) count++;
      return count;
    };
    const recall = (): [string, number][] => this.all.map((node) => [node, countMoves(node)]);
    this.#moves = new Map(await journalOf(context).step("moves", recall, { idempotent: true }));
    await this.survey(context);
    for (const node of this.#with("waiting")) this.#nodes.set(node, { status: "waiting" });
    this.#tell();
    const ending = this.#ending(await this.#roll(context).catch(messageOf));
    for (const [node, standing] of this.#nodes) {
      if (!this.#isOurs(node) || standing.status === "left out") continue;
      const cause = `since an earlier try${standing.cause ? `, and its dry run failed: ${standing.cause}` : ""}`;
      this.#nodes.set(node, { ...standing, status: "left out", cause });
    }
    this.#tellNodes();
    return ending;
  }

  /** Gives the reason for stopping early, if there is one. */
  async #roll(context: Context): Promise<string | undefined> {
    const journal = journalOf(context);
    let canaries = this.settings.canary?.(this.all.length) ?? 1;
    while (this.#with("waiting").length) {
      if (this.#isOverBudget) return "The failure budget is spent.";
      if (await journal.step("cancelled", () => context.job.stopping.aborted, { idempotent: true }))
        return "The run was cancelled.";
      const nodes = await this.#findRoom(context, canaries || (this.settings.batch?.(this.all.length) ?? 1));
      const outcomes = await Promise.all(nodes.map((node) => this.#take(context, node, nodes)));
      if (canaries && outcomes.some(({ cause }) => cause)) return "A canary failed.";
      canaries = Math.max(0, canaries - outcomes.filter(({ status }) => status !== "waiting").length);
    }
    return undefined;
  }

  async #findRoom(context: Context, size: number): Promise<string[]> {
    const look = async (attempt: number): Promise<{ views: View[]; nodes: string[] }> => {
      if (attempt === 2) this.lasting.tell({ kind: "line", text: "waiting for room above min_available" });
      const views = await this.balancer.look(context);
      return { views, nodes: this.#wave(views, size).nodes };
    };
    const isSettled = ({ nodes }: { nodes: string[] }): boolean => nodes.length > 0 || !this.#with("waiting").length;
    const found = await keepTrying(context, { seconds: this.settings.up_timeout, interval: 1 }, look, isSettled);
    if (isSettled(found)) return found.nodes;
    const counts = found.views.map(
      (view) => `${countUp(view)} of ${view.servers.size} servers are up on ${view.balancer}`,
    );
    throw new UserError(`Another node would take the backend below min_available: ${counts.join(", ")}.`);
  }

  async #move(node: string): Promise<void> {
    const count = (this.#moves.get(node) ?? 0) + 1;
    this.#moves.set(node, count);
    await this.lasting.step(`move ${count} of ${node}`, () => true, { idempotent: true, lasting: true });
  }

  async #take(context: Context, node: string, wave: readonly string[]): Promise<NodeOutcome> {
    const wasOut = this.#isOurs(node);
    if (!wasOut) await this.#move(node);
    this.#running.add(node);
    this.#tell();
    // A node that has left the balancer is seen through: only a forced cancel stops it.
    const job = { ...context.job, signal: context.job.signal, stopping: context.job.signal };
    const own = { ...context, job, journal: journalOf(context).scope(`node ${node}`) };
    const outcome = await new NodeRollout(own, node, this.balancer, this.settings, this.#phases).run({
      wave,
      isOurs: wasOut,
    });
    const staysOut = outcome.status === "left out" || (outcome.status === "waiting" && wasOut);
    if (!staysOut) await this.#move(node);
    this.#nodes.set(node, outcome);
    this.#running.delete(node);
    this.#tell();
    return outcome;
  }
}
