import { anyValue, type Bound, listOf, number, oneOf, optional, text } from "../functions/args.ts";
import type { BusEvent, Presence } from "../functions/fleet.ts";
import { journalOf, sleepUntil } from "../functions/journal.ts";
import { type ApplyContext, change, defineState, type Plan, type Report } from "../functions/state.ts";
import { str } from "../values/repr.ts";
import { asList, equal, isDict, type Value } from "../values/value.ts";
import { fleetOf } from "./local-fleet.ts";
import { chooseMinions, describeTarget, TARGET_ARGS, targetOf } from "./on-minions.ts";

/** Who is still awaited. What was seen is used up for the rest of the run, unless the wait fails. */
class Awaited {
  readonly missing: Value[];
  readonly #seen: Value[] = [];
  readonly #claims = new Set<string>();

  constructor(
    private readonly context: ApplyContext,
    all: readonly Value[],
  ) {
    this.missing = [...all];
    this.#tell();
  }

  /** Ticks `id` off, if it is awaited and no other step has used `evidence`. What that `implies` is used up too. */
  see(id: Value, evidence: string, ...implies: string[]): void {
    const index = this.missing.findIndex((one) => equal(one, id));
    if (index < 0 || this.#claims.has(evidence) || !journalOf(this.context).claim(evidence)) return;
    this.#claims.add(evidence);
    for (const more of implies) if (journalOf(this.context).claim(more)) this.#claims.add(more);
    this.#seen.push(...this.missing.splice(index, 1));
    this.#tell();
  }

  #tell(): void {
    const [running, succeeded] = [this.missing.length, this.#seen.length];
    journalOf(this.context).tell({
      kind: "counts",
      counts: { total: running + succeeded, running, succeeded, failed: 0 },
    });
  }

  report(what: string, timeout: number): Report {
    const changes = this.#seen.length ? { minions_seen: this.#seen } : {};
    if (!this.missing.length) return { result: true, changes, comment: `Saw ${what} from all ${this.#seen.length}.` };
    for (const evidence of this.#claims) journalOf(this.context).unclaim(evidence);
    const end = this.context.job.stopping.aborted ? "The run was cancelled" : `${timeout} s passed`;
    return { result: false, changes, comment: `${end} without ${what} from: ${this.missing.map(str).join(", ")}` };
  }
}

const EVENT_ARGS = {
  name: text("The event's tag, or a glob."),
  id_list: listOf(anyValue(), "The ids that must each be seen in a matching event."),
  event_id: optional(text("The key in the event's data that holds the id, or a list of ids."), "id"),
  timeout: optional(number("Seconds to wait."), 300),
  node: optional(oneOf(["master"], "Whose bus to watch."), "master"),
};

function idsIn({ data }: BusEvent, key: string): Value[] {
  if (!isDict(data)) return [];
  const inner = data.get("data");
  return asList(data.get(key) ?? (isDict(inner) ? inner.get(key) : undefined));
}

async function awaitEvents(context: ApplyContext, args: Bound<typeof EVENT_ARGS>): Promise<Report> {
  const until = await journalOf(context).deadline("deadline", args.timeout);
  const awaited = new Awaited(context, args.id_list);
  for (let after: number | undefined; awaited.missing.length; ) {
    const events = await fleetOf(context).events({ tag: args.name, after, until });
    if (!events.length) break;
    for (const event of events) {
      for (const id of idsIn(event, args.event_id)) awaited.see(id, `event ${event.cursor} ${str(id)}`);
      after = event.cursor;
    }
  }
  return awaited.report(`an event ${args.name}`, args.timeout);
}

export const wait_for_event = defineState({
  summary: "Wait until an event has come from each of a list of ids.",
  notes: "It sees events from the start of the run, so a quick answer is not missed, and a run uses each event once.",
  args: EVENT_ARGS,
  idempotent: true,
  plan: (args) => change({}, (context) => awaitEvents(context, args), `Would wait for the event ${args.name}.`),
});

const LIFE_ARGS = {
  name: text("A name for the step."),
  ...TARGET_ARGS,
  timeout: optional(number("Seconds to wait."), 600),
};

const POLL_MS = 200;

function planNewLife(args: Bound<typeof LIFE_ARGS>, which: keyof Pick<Presence, "boot" | "process">): Plan {
  const what = which === "boot" ? "a reboot" : "a restart";
  const target = targetOf(args);
  const apply = async (context: ApplyContext): Promise<Report> => {
    const minions = await chooseMinions(context, target);
    if (!minions.length) return { result: false, comment: `No minion matches ${describeTarget(target)}.` };
    const until = await journalOf(context).deadline("deadline", args.timeout);
    const awaited = new Awaited(context, minions);
    for (const { stopping } = context.job; ; await sleepUntil(Math.min(until, Date.now() + POLL_MS), stopping)) {
      for (const one of await fleetOf(context).presence(awaited.missing.map(str))) {
        const evidence = (part: typeof which): string => `${part} ${one.minion} ${one[part]?.id}`;
        // A reboot restarts the minion too, and a later wait for a restart must not take that for its own.
        if (one.connected && one[which]?.fresh) awaited.see(one.minion, evidence(which), evidence("process"));
      }
      if (!awaited.missing.length || stopping.aborted || Date.now() >= until) return awaited.report(what, args.timeout);
    }
  };
  return change({}, apply, `Would wait for ${what} of ${describeTarget(target)}.`);
}

export const wait_for_reboot = defineState({
  summary: "Wait until minions are connected with a new boot id.",
  notes: "A boot counts if it came after the run began and no other step of the run has counted it.",
  args: LIFE_ARGS,
  idempotent: true,
  plan: (args) => planNewLife(args, "boot"),
});

export const wait_for_restart = defineState({
  summary: "Wait until minions are connected from a new process. A mere reconnection does not count.",
  notes: "A restart counts if it came after the run began and no other step of the run has counted it.",
  args: LIFE_ARGS,
  idempotent: true,
  plan: (args) => planNewLife(args, "process"),
});
