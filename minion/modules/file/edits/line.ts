// `file.line`: one line, found by what it holds or by its neighbours.
import strftime from "strftime";
import { UserError } from "../../../../shared/errors.ts";
import { type Bound, flag, kind, oneOf, optional, secret, text } from "../../../../shared/functions/args.ts";
import { splitKeepingEnds } from "../../../../shared/values/diff.ts";
import { compileRegex, type PyRegex, RE } from "../../../../shared/values/regex.ts";
import { str } from "../../../../shared/values/repr.ts";
import { ended } from "../text-file.ts";
import { type Saving, show_changes } from "./plan.ts";

const MODES = ["ensure", "replace", "delete", "insert"] as const;
const mode = kind(`one of ${MODES.join(", ")}`, (value) => MODES.find((one) => one === str(value).toLowerCase()));

export const lineArguments = {
  content: optional(secret(text("The line."))),
  match: optional(text("A part of the line to replace or delete, or a regular expression. Default: `content`.")),
  mode: mode("`replace` the first line that matches, `delete` all that do, or `insert` or `ensure` a line at a place."),
  location: optional(oneOf(["start", "end"], "Where `insert` puts it, in place of `before` and `after`.")),
  before: optional(text("Finds the one line that it comes before.")),
  after: optional(text("Finds the one line that it comes after.")),
  show_changes,
  backup: optional(flag("Keep the old file under its name and the time."), false),
  quiet: optional(flag("Do nothing if the file is not there."), false),
  indent: optional(flag("Indent it like its neighbour."), true),
};

type Wanted = Bound<typeof lineArguments>;

export const savingOf = ({ backup, show_changes }: Wanted): Saving => ({
  show_changes,
  backup: backup ? strftime(".%Y-%m-%d-%H-%M-%S") : "",
});

/** Users give plain text here as often as a pattern, so what does not compile is taken as text. */
function regexIfValid(probe: string): PyRegex | undefined {
  try {
    return compileRegex(probe, RE.DOTALL);
  } catch {
    return undefined;
  }
}

function matching(lines: readonly string[], probe: string | undefined): number[] {
  if (!probe) return [];
  const regex = regexIfValid(probe);
  return lines.flatMap((line, i) => (line.includes(probe) || regex?.search(line) ? i : []));
}

function anchor(lines: readonly string[], wanted: Wanted, side: "before" | "after"): number | undefined {
  const found = matching(lines, wanted[side]);
  if (found.length > 1) {
    throw new UserError(`'${side}' must find one line, and finds the lines ${found.map((i) => i + 1).join(", ")}.`);
  }
  return found[0];
}

const bare = (lines: readonly string[]): string => lines.map((line) => line.trim()).join("\n");

/** A blank line, or one that opens a section or closes a block. Past it, an equal line means something else. */
const BOUNDARY = /^\s*([[}<]|$)/;

/** Whether the content stands at a gap between two lines, or further on in that direction within the paragraph. */
function standsNear(lines: readonly string[], content: string, gap: number, step: 1 | -1): boolean {
  const own = content.trimEnd().split("\n");
  for (let i = step > 0 ? gap : gap - 1; i >= 0 && i < lines.length; i += step) {
    const from = step > 0 ? i : i + 1 - own.length;
    if (from >= 0 && bare(lines.slice(from, from + own.length)) === bare(own)) return true;
    if (BOUNDARY.test(lines[i] ?? "")) return false;
  }
  return false;
}

/** What to do to the lines: at an index, drop some and add the content, indented like `model`. */
interface Splice {
  readonly at: number;
  readonly drop?: number;
  readonly model?: string;
}

function between(
  lines: readonly string[],
  content: string,
  after: number,
  before: number,
  wanted: Wanted,
): Splice | undefined {
  if (after >= before)
    throw new UserError(`'after' finds line ${after + 1}, which is not above line ${before + 1}, that 'before' finds.`);
  const inside = lines.slice(after + 1, before);
  if (`\n${bare(inside)}\n`.includes(`\n${bare(content.trimEnd().split("\n"))}\n`)) return undefined;
  if (wanted.mode === "insert") return { at: before, model: lines[before] };
  if (inside.length > 1)
    throw new UserError(
      `${inside.length} other lines stand between 'after' and 'before'. Use mode: insert to add to them.`,
    );
  return { at: after + 1, drop: inside.length, model: lines[after] };
}

function placeFor(lines: readonly string[], content: string, wanted: Wanted): Splice | undefined {
  const unlessThere = (at: number, step: 1 | -1, model?: string): Splice | undefined =>
    standsNear(lines, content, at, step) ? undefined : { at, model };
  if (wanted.mode === "insert" && wanted.location) {
    return wanted.location === "start" ? unlessThere(0, 1) : unlessThere(lines.length, -1, "");
  }
  const [after, before] = [anchor(lines, wanted, "after"), anchor(lines, wanted, "before")];
  if (after !== undefined && before !== undefined) return between(lines, content, after, before, wanted);
  if (after !== undefined) return unlessThere(after + 1, 1, lines[after]);
  if (before !== undefined) return unlessThere(before, -1, lines[wanted.mode === "insert" ? before : before - 1] ?? "");
  const probes = [wanted.after, wanted.before].filter(Boolean);
  if (probes.length)
    throw new UserError(`No line matches '${probes.join("' or '")}', so there is no place for the line.`);
  throw new UserError(`mode: ${wanted.mode} needs ${wanted.mode === "insert" ? "location, " : ""}before or after.`);
}

export function withLine(old: string, wanted: Wanted): string {
  const { content, mode } = wanted;
  const lines = splitKeepingEnds(old);
  const found = (): number[] =>
    matching(lines, wanted.match || ((wanted.before ?? wanted.after) === undefined ? content : undefined));
  if (mode === "delete") {
    const gone = new Set(found());
    return lines.filter((_, i) => !gone.has(i)).join("");
  }
  if (content === undefined) throw new UserError(`mode: ${mode} needs content.`);
  const splice: Splice | undefined =
    mode === "replace" ? found().map((at) => ({ at, drop: 1, model: lines[at] }))[0] : placeFor(lines, content, wanted);
  if (!splice) return old;
  const { at, drop = 0, model } = splice;
  const line = wanted.indent && model !== undefined ? /^[ \t]*/.exec(model)?.[0] + content.trimStart() : content;
  // A file with no final line break stays so.
  const isOpenEnd = at + drop === lines.length && old !== ended(old);
  const added = line.endsWith("\n") || isOpenEnd ? line : `${line.trimEnd()}\n`;
  return ended(lines.slice(0, at).join("")) + added + lines.slice(at + drop).join("");
}
