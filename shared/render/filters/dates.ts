import { kind, optional, text } from "../../functions/args.ts";
import { defineFilter } from "../../jinja/filter.ts";
import { formatDate } from "../../values/strftime.ts";
import { numeric, type Value } from "../../values/value.ts";

const DAY = 86_400_000;
const DAYS_FROM_NOW = new Map(Object.entries({ now: 0, today: 0, yesterday: -1, tomorrow: 1 }));

function readDate(value: Value): Date | undefined {
  if (typeof value !== "string")
    return numeric(value) === undefined ? undefined : new Date(Number(numeric(value)) * 1000);
  if (/^-?\d+(\.\d*)?$/.test(value)) return new Date(Number(value) * 1000);
  const days = DAYS_FROM_NOW.get(value);
  if (days !== undefined) return new Date(Date.now() + days * DAY);
  // A day with no time would otherwise be read in UTC, and may be printed as the day before.
  return /\d{4}/.test(value) ? new Date(/^\d{4}-\d\d-\d\d$/.test(value) ? `${value}T00:00` : value) : undefined;
}

const date = kind("seconds since 1970, or a date such as 2024-12-25", (value) => {
  const read = readDate(value);
  return read && !Number.isNaN(read.getTime()) ? read : undefined;
});

export const strftime = defineFilter({ date: optional(date()), format: optional(text(), "%Y-%m-%d") }, (args) =>
  formatDate(args.format, args.date),
);
export const date_format = strftime;
