// Takes one node through drain, apply, check and restore.
import { messageOf, UserError } from "../../errors.ts";
import type { Context } from "../../functions/context.ts";
import type { Call } from "../../functions/fleet.ts";
import { journalOf, type Phase } from "../../functions/journal.ts";
import { lookup } from "../../values/path.ts";
import { str } from "../../values/repr.ts";
import { toDict, type Value } from "../../values/value.ts";
import { callOf } from "../calls.ts";
import { answered, causeOf, stateRunCause } from "../causes.ts";
import { type DispatchRequest, dispatch, type Verdict } from "../dispatch.ts";
import { type StateRun, stateCall } from "../state-call.ts";
import type { CheckSettings, Settings } from "./arguments.ts";
import type { Balancer, Drained, Grounds } from "./balancer.ts";
import { keepTrying } from "./patience.ts";
import type { Phases } from "./phases.ts";

export interface NodeOutcome {
  /** After `not drained` and `rolled back` the node serves what it served before. `waiting`: its drain was refused. */
  readonly status: "waiting" | "upgraded" | "not drained" | "rolled back" | "left out";
  readonly cause?: string;
  /** What its state run gave. */
  readonly results?: Value;
}

/** A failure. After an `unknown` one, nobody knows what the node runs or is still doing. */
interface Fault {
  readonly cause: string;
  readonly unknown?: boolean;
}

const PLACEHOLDER = /\{(?:id|grains\.([^{}]+))\}/g;

const faultOf = (stage: string, verdict: Verdict): Fault | undefined =>
  verdict.cause ? { cause: `${stage} (job ${verdict.jid}): ${verdict.cause}`, unknown: !answered(verdict) } : undefined;

export class NodeRollout {
  #results?: Value;

  constructor(
    private readonly context: Context,
    private readonly node: string,
    private readonly balancer: Balancer,
    private readonly settings: Settings,
    private readonly phases: Phases,
  ) {}

  async run(grounds: Grounds): Promise<NodeOutcome> {
    const outcome = await this.#upgrade(grounds).catch(
      (error): NodeOutcome => ({ status: "left out", cause: messageOf(error) }),
    );
    this.#say(outcome.status === "left out" ? "left out of the balancer" : outcome.status);
    return { ...outcome, results: this.#results };
  }

  #say(text: string): void {
    journalOf(this.context).tell({ kind: "line", text: `${this.node}: ${text}` });
  }

  #during<T extends { cause?: string } | undefined>(phase: Phase, work: () => Promise<T>): Promise<T> {
    return this.phases.during(this.node, phase, work);
  }

  #applyStates(phase: Phase, states: StateRun): Promise<Verdict> {
    return this.#during(phase, () => this.#send(phase, stateCall(states, false), stateRunCause));
  }

  /** A node that an earlier try left out is not put back here: only a passed check does that. */
  async #undoDrain({ cause: failure, refusedBy }: Drained, { isOurs }: Grounds): Promise<NodeOutcome> {
    if (refusedBy.length) this.#say(`the backend has changed on ${refusedBy.join(", ")}`);
    const stuck = isOurs ? undefined : await this.balancer.restore(this.context, this.node, refusedBy);
    if (!failure && !stuck) return { status: "waiting" };
    const causes = [failure && `drain on ${failure}`, stuck && `restore on ${stuck}`];
    return { status: isOurs || stuck ? "left out" : "not drained", cause: causes.filter(Boolean).join("; ") };
  }

  async #upgrade(grounds: Grounds): Promise<NodeOutcome> {
    const { context, node, balancer, settings } = this;
    this.#say("draining");
    const drained = await this.#during("drain", () => balancer.drain(context, node, grounds));
    if (drained.cause || drained.refusedBy.length) return this.#undoDrain(drained, grounds);

    this.#say("applying");
    const applied = await this.#applyStates("apply", settings);
    if (answered(applied)) this.#results = applied.value;
    const fault = faultOf("apply", applied) ?? (await this.#checkAndRestore());
    if (!fault) return { status: "upgraded" };
    if (fault.unknown) return { status: "left out", cause: `its outcome is unknown: ${fault.cause}` };
    if (!settings.rollback) return { status: "left out", cause: fault.cause };

    this.#say(`failed its ${fault.cause}`);
    this.#say("rolling back");
    const rolled = await this.#applyStates("rollback", { ...settings.rollback, queue: settings.queue });
    const second = faultOf("rollback", rolled) ?? (await this.#checkAndRestore());
    if (second) return { status: "left out", cause: `${fault.cause}; then, rolling back, ${second.cause}` };
    return { status: "rolled back", cause: fault.cause };
  }

  /** When it gives a fault, the node is out of the balancer. */
  async #checkAndRestore(): Promise<Fault | undefined> {
    const { check } = this.settings;
    const unfit = check && (await this.#during("check", () => this.#check(check)));
    return unfit ?? this.#during("restore", () => this.#restore());
  }

  async #restore(): Promise<Fault | undefined> {
    const { context, node, balancer } = this;
    this.#say("restoring");
    const cause = (await balancer.restore(context, node)) ?? (await balancer.waitUntilUp(context, node));
    if (!cause) return undefined;
    const { cause: stillIn } = await balancer.drain(context, node);
    return {
      cause: `restore on ${cause}${stillIn ? `; it may still be in service on ${stillIn}` : ""}`,
      unknown: !!stillIn,
    };
  }

  async #check(check: CheckSettings): Promise<Fault | undefined> {
    this.#say("checking");
    const call = await this.#checkCall(check);
    const judge: DispatchRequest["judge"] = (reply) =>
      check.function
        ? (causeOf(reply) ?? (reply.value === false ? "it returned False" : undefined))
        : stateRunCause(reply);
    const patience = { seconds: check.wait_for, interval: check.interval };
    const verdict = await keepTrying(
      this.context,
      patience,
      () => this.#send("check", call, judge),
      ({ cause }) => !cause,
    );
    return faultOf("check", verdict);
  }

  async #checkCall({ url, status, match, sls, function: name, arg, kwarg }: CheckSettings): Promise<Call> {
    const { pillar, saltenv, pillarenv, queue } = this.settings;
    if (name) return callOf(name, arg, kwarg);
    if (!url) return callOf("state.sls", [sls ?? []], toDict({ pillar, saltenv, pillarenv, queue, test: false }));
    const kwargs = toDict({
      name: await this.#filledIn(url),
      status,
      match,
      timeout: 10,
      concurrent: true,
      test: false,
    });
    return { function: "state.single", args: ["http.query"], kwargs };
  }

  async #filledIn(url: string): Promise<string> {
    const names = [...url.matchAll(PLACEHOLDER)].flatMap(([, name]) => name ?? []);
    const grains = names.length ? await this.#send("grains", callOf("grains.item", names), causeOf) : undefined;
    return url.replace(PLACEHOLDER, (_, name?: string) => {
      const value = name === undefined ? this.node : lookup(grains?.value ?? null, [name]);
      if (value === undefined || value === "")
        throw new UserError(`check: its grain '${name}' is not set. ${grains?.cause ?? ""}`.trim());
      return str(value);
    });
  }

  async #send(key: string, call: Call, judge: DispatchRequest["judge"]): Promise<Verdict> {
    const request = { minions: [this.node], call, judge, quiet: true, timeoutSeconds: this.settings.timeout };
    const [verdict] = (await dispatch(this.context, key, request)).verdicts;
    if (!verdict) throw new UserError(`The run was cancelled before its ${key}.`);
    return verdict;
  }
}
