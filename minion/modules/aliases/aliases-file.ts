// The file of mail aliases, edited in place.
import { kind } from "../../../shared/functions/args.ts";
import { call } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { which } from "../../../shared/host/exec.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList } from "../../../shared/values/value.ts";
import { readLines, writeLines } from "../file/lines.ts";

export const aliasName = kind("a name with no ':' or '#'", (value) => /^[^:#\n]+$/.exec(str(value).trim())?.[0]);
export const aliasTarget = kind(
  "a recipient on one line, or a list of them",
  (value) => /^.+$/.exec(asList(value).map(str).join(", ").trim())?.[0],
);

/** An alias with the indented lines that continue it, or any other line. */
interface Row {
  readonly lines: string[];
  readonly alias?: string;
  target: string;
  readonly comment: string;
}

function rowsOf(lines: readonly string[]): Row[] {
  const rows: Row[] = [];
  for (const line of lines) {
    const [body = "", comment = ""] = line.split(/((?:^|\s+)#.*)/s);
    const [, alias, target = ""] = /^([^:\s][^:]*?)\s*:(.*)$/s.exec(body) ?? [];
    const last = rows.at(-1);
    if (last?.alias && /^\s+\S/.test(body)) {
      last.lines.push(line);
      last.target = `${last.target} ${body.trim()}`.trim();
    } else rows.push({ lines: [line], alias, target: target.trim(), comment });
  }
  return rows;
}

export interface Aliases {
  readonly file: string;
  readonly targets: ReadonlyMap<string, string>;
  /** Sets an alias, or with no target removes it, and has the mail server's database rebuilt. */
  write(alias: string, target?: string): Promise<void>;
}

export async function openAliases(context: Context): Promise<Aliases> {
  const file = str(await call(context, "config.option", ["aliases.file"]));
  const rows = rowsOf(readLines(file));
  const write = async (alias: string, target?: string): Promise<void> => {
    const first = rows.find((row) => row.alias === alias);
    const own = target ? [`${alias}: ${target}${first?.comment ?? ""}`] : [];
    const lines = rows.flatMap((row) => (row === first ? own : row.alias === alias ? [] : row.lines));
    if (!writeLines(file, first ? lines : [...lines, ...own], { mode: 0o644 }) || !which("newaliases")) return;
    const { status, stderr } = await context.exec(["newaliases"]);
    if (status) context.log.error(`newaliases ended with status ${status}: ${stderr.trim()}`);
  };
  return {
    file,
    targets: new Map(rows.flatMap(({ alias, target }) => (alias ? [[alias, target] as const] : []))),
    write,
  };
}
