// `master events`.
import { ExitError, type Invocation, USAGE } from "../../shared/cli/command.ts";
import { wantsColour } from "../../shared/output/printer.ts";
import { defuse, paint, type Style } from "../../shared/output/style.ts";
import { toJson } from "../../shared/values/json.ts";
import { str } from "../../shared/values/repr.ts";
import { type Dict, isDict, isList, toDict, type Value } from "../../shared/values/value.ts";
import type { BusEvent } from "../bus/bus.ts";
import type { follow } from "../control/events.control.ts";
import { withDaemon } from "./daemon.ts";
import type { EVENTS_FLAGS } from "./events.command.ts";
import { clock } from "./runs-format.ts";

const UNIT_SECONDS: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600, d: 86_400 };
/** The fields that the heading tells, or that are the same in every event. */
const TOLD = ["_stamp", "tag", "pretag", "cmd"];

function timeOf(when: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)([smhd]?)$/.exec(when) ?? [];
  if (amount) return Date.now() - Number(amount) * (UNIT_SECONDS[unit] ?? 1) * 1000;
  // With no time of day, JavaScript would take the date as UTC.
  const time = /^\d{4}-\d\d-\d\d/.test(when) ? Date.parse(when.length === 10 ? `${when}T00:00` : when) : Number.NaN;
  if (!Number.isNaN(time)) return time;
  throw new ExitError(`--since takes an age such as 10m, or a time such as '2025-03-01 14:00'; not '${when}'.`, USAGE);
}

/** Data that is too deep for JSON must not end the stream. */
export function asJson(value: Value, ascii = false): string {
  try {
    return toJson(value, { ascii });
  } catch {
    const flat = (one: Value): Value => (isDict(one) || isList(one) ? "(too deep to show)" : one);
    return toJson(isDict(value) ? new Map([...value].map(([key, one]) => [key, flat(one)])) : flat(value), { ascii });
  }
}

export const eventData = ({ sequence, time, tag, sender, data }: BusEvent): Dict =>
  toDict({ sequence, time: new Date(time).toISOString(), tag, sender: sender ?? null, data });

function describe({ time, tag, sender, data }: BusEvent, style: Style, width: number): string {
  const isBad = data.get("success") === false || /\/error(\/|$)/.test(tag);
  const when = clock(time, clock(time, true).slice(0, 10) !== clock(Date.now(), true).slice(0, 10));
  const heading = `${when}  ${paint(style, isBad ? "boldRed" : "cyan", tag)}${sender ? `  from ${defuse(sender)}` : ""}`;
  const fields = [...data].filter(([key, value]) => !TOLD.includes(str(key)) && !(key === "id" && value === sender));
  const lines = fields.map(([key, value]) => defuse(`    ${str(key)}: ${asJson(value)}`.replaceAll("\n", " ")));
  return [heading, ...lines.map((line) => (line.length > width ? `${line.slice(0, width - 3)}...` : line))].join("\n");
}

export async function events({ words: [tag], flags, load }: Invocation<typeof EVENTS_FLAGS>): Promise<void> {
  const { stored, count } = flags;
  if (flags.since !== undefined && flags.after !== undefined)
    throw new ExitError("Give --since or --after, not both.", USAGE);
  if (count !== undefined && count < 1) throw new ExitError("--count must be 1 or more.", USAGE);
  const since = flags.since === undefined ? undefined : timeOf(flags.since);
  const { config } = await load();
  const { stdout } = process;
  const isText = flags.out ? flags.out === "text" : stdout.isTTY;
  const style = { colour: wantsColour(flags, config, stdout.isTTY) };
  let last: number | undefined;
  const onProgress = (event: BusEvent): void => {
    last = event.sequence;
    const width = stdout.columns || Number.POSITIVE_INFINITY;
    stdout.write(`${isText ? describe(event, style, width) : asJson(eventData(event), true)}\n`);
  };
  // The stream has no end of its own, so it ends with its reader.
  stdout.on("error", () => process.exit(0));
  const request = { tag, since, stored, count, after: flags.after ?? (stored ? 0 : undefined) };
  await withDaemon(
    config,
    (daemon) => daemon.call<typeof follow>("events.follow", request, { onProgress }),
    () => (last === undefined ? "" : `--after ${last} goes on from here.`),
  );
}
