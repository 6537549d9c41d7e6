// Puts a table of flags on a commander command, with what Salt's parser allows: many names, and any unique prefix.
import { type Command as Commander, Option } from "commander";
import { oneOf, readAs } from "../functions/args.ts";
import { LEVELS } from "../host/log.ts";
import { ExitError, type Flag, type FlagTable, refused, toggle, USAGE, valued } from "./command.ts";

export const COMMON_FLAGS = {
  configDir: valued("-c, --config-dir <folder>", "The configuration folder (default: SALT_CONFIG_DIR, else /etc/salt)"),
  logLevel: valued("-l, --log-level <level>", "How much to log: debug, info, warning, error or quiet", oneOf(LEVELS)),
  logFile: valued("--log-file <file>", "Also append the log to this file"),
  logFileLevel: valued("--log-file-level <level>", "How much to log there", oneOf(LEVELS)),
  version: toggle("--version", "Print the version"),
  versionsReport: toggle("-V, --versions-report", "Print the versions of Saltern, Node and the system"),
  saltfile: refused("--saltfile <file>", "Saltfiles are not read. Give the flags here, or set SALT_CONFIG_DIR."),
  hardCrash: refused("--hard-crash", "A fault of Saltern's always prints its stack."),
};

export const namesOf = ({ spelling }: Flag): string[] => spelling.match(/(?<=^|[ ,])-[\w-]+/g) ?? [];

function read(flag: Flag, name: string, word: string | undefined, before: unknown): unknown {
  if (flag.role === "refused") throw new ExitError(`${name} is not supported. ${flag.doc}`, USAGE);
  if (flag.role === "repeated") return [...(before as string[]), word];
  if (!flag.arg) return true;
  const value = readAs(flag.arg, word ?? "");
  if (value === undefined) throw new ExitError(`${name} must be ${flag.arg.type}, not '${word}'.`, USAGE);
  return value;
}

/** Gives the object that parsing fills. Of two flags with one name, the first keeps it. */
export function addFlags(command: Commander, table: FlagTable, onRead: (key: string) => void): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  const taken = new Set<string>();
  for (const [key, flag] of Object.entries(table)) {
    values[key] = flag.role === "toggle" ? false : flag.role === "repeated" ? [] : undefined;
    const names = namesOf(flag).filter((name) => !taken.has(name) && taken.add(name));
    const placeholder = /\s[<[].*/.exec(flag.spelling)?.[0] ?? "";
    const shown = names.splice(0, names[0]?.startsWith("--") || !names[1]?.startsWith("--") ? 1 : 2).join(", ");
    for (const spelling of shown ? [shown, ...names] : []) {
      const option = new Option(spelling + placeholder, flag.doc).hideHelp(
        spelling !== shown || flag.role === "refused",
      );
      command.addOption(option).on(`option:${option.name()}`, (word?: string) => {
        values[key] = read(flag, option.long ?? spelling, word, values[key]);
        onRead(key);
      });
    }
  }
  return values;
}

/** Spells out each long flag that is the start of just one, as `--state-out=changes` is. */
export function expandPrefixes(words: readonly string[], table: FlagTable): string[] {
  const flags = Object.values(table).map(namesOf);
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  return words.map((word, index) => {
    const typed = index < end ? /^--[\w-]+(?==|$)/.exec(word)?.[0] : undefined;
    if (!typed || flags.some((names) => names.includes(typed))) return word;
    const [only, other] = flags.flatMap((names) => names.find((name) => name.startsWith(typed)) ?? []);
    return only && !other ? only + word.slice(typed.length) : word;
  });
}
