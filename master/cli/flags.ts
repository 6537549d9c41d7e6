// Flags that several of the master's commands take.
import {
  ExitError,
  type Flags,
  type FlagTable,
  refused,
  repeated,
  toggle,
  USAGE,
  valued,
} from "../../shared/cli/command.ts";
import { kind, number, readAs } from "../../shared/functions/args.ts";
import type { Target } from "../../shared/functions/fleet.ts";

export const seconds = kind("a number of seconds", (value) => {
  const found = readAs(number(), value);
  return found !== undefined && found >= 0 ? found : undefined;
});

const UNIT_SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400 };

export const duration = kind("a time such as 90s, 30m, 1h or 7d", (value) => {
  const [, count, unit = "s"] = /^(\d+(?:\.\d+)?)([smhd])?$/.exec(String(value)) ?? [];
  return count === undefined ? undefined : Number(count) * (UNIT_SECONDS[unit] ?? 1);
});

export const TIMEOUT_FLAG = valued(
  "-t, --timeout <seconds>",
  "How long to wait for a minion that is away; one that is working is always waited for",
  seconds(),
);

export const TARGET_FLAGS = {
  pcre: toggle("-E, --pcre", "The target is a regular expression over ids"),
  list: toggle("-L, --list", "The target is a list of ids: web1,web2"),
  grain: toggle("-G, --grain", "The target is a grain and a glob: os:Deb*"),
  grain_pcre: toggle("-P, --grain-pcre", "The target is a grain and a regular expression"),
  pillar: toggle("-I, --pillar", "The target is a pillar key and a glob"),
  pillar_pcre: toggle("-J, --pillar-pcre", "The target is a pillar key and a regular expression"),
  label: toggle("--label", "The target is a label and a glob: role:web"),
  ipcidr: toggle("-S, --ipcidr", "The target is an address or a subnet"),
  nodegroup: toggle("-N, --nodegroup", "The target is a nodegroup"),
  compound: toggle("-C, --compound", "The target is a compound expression: 'G@os:Debian and not web*'"),
  delimiter: valued("--delimiter <text>", "What parts the levels of a grain or pillar target (default ':')"),
  range: refused("-R, --range", "There are no range servers. Use a nodegroup, or a list."),
};

const TYPES = [
  "pcre",
  "list",
  "grain",
  "grain_pcre",
  "pillar",
  "pillar_pcre",
  "label",
  "ipcidr",
  "nodegroup",
  "compound",
] as const;

export function readTarget(word: string, flags: Flags<typeof TARGET_FLAGS>): Target {
  const [type = "glob", other] = TYPES.filter((name) => flags[name]);
  if (other) throw new ExitError(`A target is of one kind, not both ${type} and ${other}. Join kinds with -C.`, USAGE);
  return {
    type,
    expression: type === "list" ? word.split(/[\s,]+/).filter(Boolean) : word,
    delimiter: flags.delimiter,
  };
}

export const ARGUMENT_FLAGS = {
  argsStdin: toggle("--args-stdin", "Read more arguments from standard input, one a line"),
  noParse: repeated("--no-parse <names>", "Keep the values of these keyword arguments as text"),
};

/** The words after a function's name, and the keywords among them that stay text. */
export function argumentWords(words: readonly string[], flags: Flags<typeof ARGUMENT_FLAGS>): [string[], string[]] {
  return [[...words], flags.noParse.flatMap((names) => names.split(",").map((name) => name.trim()))];
}

export const LOGIN_FLAGS = {
  auth: valued("-a, --auth, --eauth, --external-auth <backend>", "Act as a user of external_auth: file, pam or ldap"),
  makeToken: refused("-T, --make-token", "The command line keeps no session. Give -a each time."),
  username: valued("--username <name>", "With -a, the user (default: you)"),
  password: valued("--password <password>", "With -a, the password; without, it is asked for"),
};

/** The flags of a login, refused for a reason. */
export const withoutLogin = (why: string): FlagTable =>
  Object.fromEntries(Object.entries(LOGIN_FLAGS).map(([name, { spelling }]) => [name, refused(spelling, why)]));
