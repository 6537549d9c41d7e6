// One entry of a schedule, read and checked.
import { Cron } from "croner";
import { messageOf, UserError } from "../errors.ts";
import {
  anyValue,
  type Bound,
  dict,
  either,
  flag,
  integer,
  listOf,
  number,
  oneOf,
  optional,
  text,
  words,
} from "../functions/args.ts";
import { tryBind } from "../functions/bind.ts";
import type { Call, Returners } from "../functions/fleet.ts";
import { checkReturners } from "../returners/request.ts";
import { repr, str } from "../values/repr.ts";
import { type Dict, isDict, truthy, type Value } from "../values/value.ts";
import { earliest, type Moment, readExactly, readMoment, Span } from "./moments.ts";

export const ENTRY = {
  function: text("The function to run."),
  args: optional(listOf(anyValue(), "Its arguments."), []),
  kwargs: optional(dict("Its keyword arguments.")),
  seconds: optional(number("Run it at this interval. The four units add up.")),
  minutes: optional(number("Minutes of the interval.")),
  hours: optional(number("Hours of the interval.")),
  days: optional(number("Days of the interval.")),
  cron: optional(text("Run it by a cron expression. A sixth field is the seconds.")),
  when: optional(listOf(anyValue(), "Run it at these times, such as `5:00pm` or `Monday 17:00`.")),
  once: optional(text("Run it once, at this time.")),
  once_fmt: optional(text("The `strptime` format of `once`. Default: `%Y-%m-%dT%H:%M:%S`.")),
  splay: optional(either(number(), dict(), "Wait up to so many seconds more, or from `start` to `end` seconds.")),
  range: optional(dict("Run it only from `start` to `end` or, with `invert`, only outside.")),
  skip_during_range: optional(dict("Do not run it from `start` to `end`.")),
  run_after_skip_range: optional(flag("Make up for what that range skipped, once, when it ends."), false),
  after: optional(anyValue("Do not run it before this time.")),
  until: optional(anyValue("Do not run it after this time.")),
  run_on_start: optional(flag("Also run it when the daemon starts, or first learns of it."), false),
  enabled: optional(flag("False keeps it from running."), true),
  maxrunning: optional(integer("Skip a turn while so many of it are still running."), 1),
  jid_include: optional(flag("False lifts `maxrunning`."), true),
  return_job: optional(
    either(flag(), oneOf(["nocache"]), "Send the result to the master; `nocache` as an event only."),
    true,
  ),
  returner: optional(words("Returners that get the result."), []),
  return_config: optional(text("Their alternative configuration.")),
  return_kwargs: optional(dict("Settings for them.")),
  metadata: optional(dict("Passed on with the result.")),
  run_explicit: optional(listOf(dict(), "More times to run it at, each a `time` and its `time_fmt`."), []),
  skip_explicit: optional(listOf(dict(), "Turns to skip, in the same form."), []),
};

type Written = Bound<typeof ENTRY>;

/** The keys of a schedule that are settings for all of its jobs. */
export const SETTINGS: readonly Value[] = ["enabled", "splay", "skip_during_range", "skip_function"];

/** What Salt writes beside an entry's own keys. */
const BOOKKEEPING = /^(_|(name|run|saved|persist)$)/;

export interface Calendar {
  next(after: number): number | undefined;
  /** Whether a turn that a jump of the clock or a suspend passed over is made up for. */
  readonly catchesUp: boolean;
}

export interface Entry {
  readonly name: string;
  readonly call: Call;
  readonly options: Written;
  readonly returners: Returners;
  readonly periodMs?: number;
  readonly calendars: readonly Calendar[];
  readonly splayMs: readonly [least: number, most: number];
  readonly range?: { readonly span: Span; readonly invert: boolean };
  readonly skipRange?: Span;
  readonly skipped: readonly Moment[];
  readonly after?: Moment;
  readonly until?: Moment;
  readonly warnings: readonly string[];
}

function periodOf({ seconds, minutes, hours, days }: Written): number | undefined {
  if ((seconds ?? minutes ?? hours ?? days) === undefined) return undefined;
  const total = (seconds ?? 0) + 60 * ((minutes ?? 0) + 60 * ((hours ?? 0) + 24 * (days ?? 0)));
  if (!(total >= 1)) throw new UserError("Its interval must be a second or more.");
  return total * 1000;
}

function cronCalendar(expression: string): Calendar {
  const fields = expression.trim().split(/\s+/);
  // Salt has the seconds last, and croner first.
  if (fields.length === 6) fields.unshift(...fields.splice(5));
  try {
    if (expression.includes(":")) throw new Error("it looks like a time, which `when` takes");
    const cron = new Cron(fields.join(" "), { sloppyRanges: true });
    if (!cron.nextRun()) throw new Error("no date fits it");
    return { catchesUp: true, next: (after) => cron.nextRun(new Date(after))?.getTime() };
  } catch (error) {
    throw new UserError(`'cron' has ${repr(expression)}, which cannot be used: ${messageOf(error)}`);
  }
}

const explicit = (key: string, items: readonly Dict[]): Moment[] =>
  items.map((item) => readExactly(key, str(item.get("time") ?? null), item.get("time_fmt")?.toString()));

function calendarsOf({ cron, when = [], once, once_fmt, run_explicit }: Written, whens: Dict): Calendar[] {
  const moments = [
    ...when.map((one) => readMoment("when", whens.get(one) ?? one)),
    ...(once === undefined ? [] : [once_fmt ? readExactly("once", once, once_fmt) : readMoment("once", once)]),
    ...explicit("run_explicit", run_explicit),
  ];
  if (once !== undefined && moments[0]?.repeats) throw new UserError("'once' needs a date with its year.");
  return [
    ...(cron === undefined ? [] : [cronCalendar(cron)]),
    ...(moments.length ? [{ catchesUp: false, next: (after: number) => earliest(moments, after) }] : []),
  ];
}

function splayOf(splay: Written["splay"] = 0): Entry["splayMs"] {
  const [least, most] = isDict(splay) ? [splay.get("start"), splay.get("end")] : [Math.min(1, splay), splay];
  if (typeof least === "number" && typeof most === "number" && least >= 0 && least <= most)
    return [least * 1000, most * 1000];
  throw new UserError("'splay' must be a number of seconds, or a `start` and an `end` that is not below it.");
}

function spanOf(key: string, written: Dict): Span {
  const span = new Span(readMoment(`${key}:start`, written.get("start")), readMoment(`${key}:end`, written.get("end")));
  if (span.isEmpty(Date.now())) throw new UserError(`'${key}' must end later than it starts.`);
  return span;
}

/** `whens` gives names to times. Throws a `UserError` that does not name the entry. */
export function readEntry(name: string, written: Value, whens: Dict = new Map()): Entry {
  if (!isDict(written)) throw new UserError("It must be a mapping, with a `function` and a time to run it.");
  const own = new Map([...written].filter(([key]) => !BOOKKEEPING.test(str(key))));
  const { bound: options, problems } = tryBind(
    { args: ENTRY, aliases: { func: "function", fun: "function" } },
    [],
    own,
  );
  const faults = problems.filter(({ kind }) => kind !== "unknown");
  if (faults.length) throw new UserError(problems.map(({ message }) => message).join(" "));
  const { cron, when, once, range, skip_during_range: skip, after = null, until = null } = options;
  const periodMs = periodOf(options);
  if ([periodMs, cron, when, once].filter((one) => one !== undefined).length > 1)
    throw new UserError("It can have only one of an interval, 'cron', 'when' and 'once'.");
  if (options.maxrunning < 1) throw new UserError("'maxrunning' must be 1 or more.");
  const returners = { names: options.returner, config: options.return_config, kwargs: options.return_kwargs };
  checkReturners(returners);
  return {
    ...{ name, options, returners, periodMs },
    call: { function: options.function, args: options.args, kwargs: options.kwargs ?? new Map() },
    calendars: calendarsOf(options, whens),
    splayMs: splayOf(options.splay),
    range: range && { span: spanOf("range", range), invert: truthy(range.get("invert")) },
    skipRange: skip?.size ? spanOf("skip_during_range", skip) : undefined,
    skipped: explicit("skip_explicit", options.skip_explicit),
    after: after === null ? undefined : readMoment("after", after),
    until: until === null ? undefined : readMoment("until", until),
    warnings: problems.map(({ message }) => message),
  };
}

/** Why a turn is skipped, in Salt's words. `turn` is its time before any splay. */
export function reasonToSkip(entry: Entry, turn: number, now: number): string | undefined {
  const { after, until, range, skipRange, skipped } = entry;
  if (after && now <= after.seenFrom(now)) return "after_not_passed";
  if (until && now >= until.seenFrom(now)) return "until_passed";
  if (range && (range.span.endOf(now) !== undefined) === range.invert)
    return range.invert ? "in_skip_range" : "not_in_range";
  if (skipRange?.endOf(now) !== undefined) return "in_skip_range";
  return skipped.some((moment) => Math.abs(turn - moment.seenFrom(now)) < 1000) ? "skip_explicit" : undefined;
}

/** The pillar's names for times, over those of the grains. */
export const whensOf = (grains: Dict, pillar: Dict): Dict =>
  new Map([grains.get("whens"), pillar.get("whens")].filter(isDict).flatMap((names) => [...names]));
