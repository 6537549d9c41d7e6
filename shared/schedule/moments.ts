// The times that a schedule names: `5:00pm`, `Monday 5pm`, `12/31/2030 11:59pm`, `2030-12-31T23:59:00`.
import { UserError } from "../errors.ts";
import { repr } from "../values/repr.ts";
import { MONTHS, timeReader } from "../values/strptime.ts";
import type { Value } from "../values/value.ts";

/** All times are in ms since the epoch. */
export interface Moment {
  readonly repeats?: "daily" | "weekly" | "yearly";
  /** What it means at a time: that day's, that year's, or the coming weekday's. */
  seenFrom(now: number): number;
  /** Its first occurrence that is later than `after`. */
  next(after: number): number | undefined;
}

export const ISO_FORMAT = "%Y-%m-%dT%H:%M:%S";

const WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday".split(" ");
const TIME =
  /(?<![\d:])(?<h>\d\d?)(?=:\d|\s*[ap]\.?m)(?::(?<m>\d\d)(?::(?<s>\d\d)(?:\.\d+)?)?)?\s*(?:(?<half>[ap])\.?m\.?)?\s*(?<zone>z\b|utc|gmt|[+-]\d\d:?\d\d)?/;
const DATES = [
  /^(?<year>\d{4})[-/](?<month>\d\d?)[-/](?<day>\d\d?)$/,
  /^(?<month>\d\d?)[-/](?<day>\d\d?)(?:[-/](?<year>\d{4}))?$/,
  /^(?<month>[a-z]+) (?<day>\d\d?)(?: (?<year>\d{4}))?$/,
  /^(?<day>\d\d?) (?<month>[a-z]+)(?: (?<year>\d{4}))?$/,
];

const indexIn = (names: readonly string[], word: string): number =>
  word.length < 3 ? -1 : names.findIndex((name) => name.startsWith(word));

const fixed = (time: number): Moment => ({ seenFrom: () => time, next: (after) => (time > after ? time : undefined) });

/** The time of day on a date. A day beyond the month's last counts on. */
type OnDate = (year: number, month: number, day: number) => number;

function timeOfDay({ h = "0", m = "0", s = "0", half, zone }: Partial<Record<string, string>>): OnDate | undefined {
  const hour = half ? (Number(h) % 12) + (half === "p" ? 12 : 0) : Number(h);
  if (Number(h) > (half ? 12 : 23) || Number(m) > 59 || Number(s) > 59) return undefined;
  if (!zone) return (...date) => new Date(...date, hour, Number(m), Number(s)).getTime();
  const [, sign = "+", hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)/.exec(zone) ?? [];
  const ahead = Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes));
  return (...date) => Date.UTC(...date, hour, Number(m) - ahead, Number(s));
}

/** `occurrence` gives the one that `today` means, or one that is so many periods from it. */
function repeating(repeats: Moment["repeats"], occurrence: (today: Date, periods: number) => number): Moment {
  return {
    repeats,
    seenFrom: (now) => occurrence(new Date(now), 0),
    next: (after) => [-1, 0, 1, 2].map((periods) => occurrence(new Date(after), periods)).find((time) => time > after),
  };
}

function onDay(written: string, at: OnDate): Moment | undefined {
  const { year, month = "", day } = DATES.map((form) => form.exec(written)?.groups).find(Boolean) ?? {};
  const [index, date] = [/\d/.test(month) ? Number(month) - 1 : indexIn(MONTHS, month), Number(day)];
  if (new Date(Number(year ?? 2001), index, date).getMonth() !== index) return undefined;
  if (year) return fixed(at(Number(year), index, date));
  return repeating("yearly", (today, years) => at(today.getFullYear() + years, index, date));
}

function parse(written: string): Moment | undefined {
  const text = written.toLowerCase().replace(/(?<=\d)t(?=\d)/, " ");
  const time = TIME.exec(text);
  const at = timeOfDay(time?.groups ?? {});
  const rest = text.replace(TIME, " ").replace(/(?<=\d)(st|nd|rd|th)\b|\b(at|on|of)\b/g, " ");
  const words = rest.split(/[\s,]+/).filter(Boolean);
  const weekday = words.map((word) => indexIn(WEEKDAYS, word)).find((index) => index >= 0);
  const date = words.filter((word) => indexIn(WEEKDAYS, word) < 0);
  if (!at || words.length - date.length > 1) return undefined;
  if (date.length) return onDay(date.join(" "), at);
  const later = (today: Date, days: number): number =>
    at(today.getFullYear(), today.getMonth(), today.getDate() + days);
  if (weekday === undefined) return time ? repeating("daily", later) : undefined;
  return repeating("weekly", (today, weeks) => later(today, ((weekday - today.getDay() + 7) % 7) + 7 * weeks));
}

export function readMoment(key: string, written: Value | undefined): Moment {
  const moment = typeof written === "string" ? parse(written) : undefined;
  if (moment) return moment;
  const advice =
    typeof written === "number"
      ? "YAML reads a bare 17:00 as a number: put it in quotes."
      : "Write one such as '5:00pm', 'Monday 17:00' or '2030-12-31 17:00'.";
  throw new UserError(`'${key}' has ${repr(written ?? null)}, which is not a time. ${advice}`);
}

/** A local time in a format of `strptime`. */
export function readExactly(key: string, written: string, format = ISO_FORMAT): Moment {
  const fields = timeReader(format, `The format of '${key}'`)(written);
  if (!fields) throw new UserError(`'${key}' has ${repr(written)}, which is not in the format ${format}.`);
  return fixed(new Date(fields.toISOString().slice(0, -1)).getTime());
}

/** The first occurrence of any of them. */
export function earliest(moments: readonly Moment[], after: number): number | undefined {
  const times = moments.flatMap((moment) => moment.next(after) ?? []);
  return times.length ? Math.min(...times) : undefined;
}

/** Both ends belong to it, to the second. */
export class Span {
  constructor(
    private readonly start: Moment,
    private readonly end: Moment,
  ) {}

  get #repeats(): boolean {
    return this.start.repeats !== undefined && this.start.repeats === this.end.repeats;
  }

  isEmpty(now: number): boolean {
    const length = this.end.seenFrom(now) - this.start.seenFrom(now);
    return this.#repeats ? length === 0 : length <= 0 && !this.start.repeats && !this.end.repeats;
  }

  /** When it ends, if `now` is within it. One that repeats may run over midnight, or over the week's end. */
  endOf(now: number): number | undefined {
    if (!this.#repeats) {
      const end = this.end.seenFrom(now);
      return this.start.seenFrom(now) <= now && now < end + 1000 ? end : undefined;
    }
    const end = this.end.next(now - 1000) ?? now;
    return end < (this.start.next(now) ?? now) ? end : undefined;
  }
}
