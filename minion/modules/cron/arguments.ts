import { type Arg, flag, kind, optional, readAs, text } from "../../../shared/functions/args.ts";

/** A line break in any of these would start another job. */
const trimmed = (type: string, pattern: RegExp, lower = false): ((doc?: string) => Arg<string>) =>
  kind(type, (value) => {
    const written = readAs(text(), value)?.trim();
    if (written === undefined || !pattern.test(written)) return undefined;
    return lower ? written.toLowerCase() : written;
  });

export const line = trimmed("one line", /^.*$/);
export const variableName = trimmed("a name with no blank or =", /^[^\s=#]+$/)("The variable.");
export const special = trimmed("a word such as @reboot or @daily", /^@\w+$/);
const time = trimmed("one field of a crontab, such as 5, '*/10' or random", /^\S+$/, true);

export const user = text("Whose crontab.");
export const cmd = line("The command.");
export const comment = optional(text("A comment above it. Default: the one that it has."));
export const commented = optional(flag("Keep it in the crontab, turned off."), false);

export const times = {
  minute: time("The minute. Any of these five may be `random`, or a span to pick from such as '10:30'."),
  hour: time("The hour."),
  daymonth: time("The day of the month."),
  month: time("The month."),
  dayweek: time("The day of the week."),
};

type Field = keyof typeof times;

export const FIELDS = Object.keys(times) as Field[];

export const timesAs = <T>(make: (field: Arg<string>) => Arg<T>): Record<Field, Arg<T>> =>
  Object.fromEntries(FIELDS.map((field) => [field, make(times[field])])) as Record<Field, Arg<T>>;
