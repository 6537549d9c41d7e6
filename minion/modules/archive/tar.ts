// Tar archives, through the system's tar, which knows every compression that the system does.
import { UserError } from "../../../shared/errors.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { shellSplit } from "../../../shared/values/shell-words.ts";
import type { Member } from "./members.ts";

export interface TarOptions {
  readonly options?: string;
  /** The command that decompresses it. */
  readonly list_options?: string;
}

const ESCAPES: Readonly<Record<string, string>> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

function unescaped(name: string): string {
  if (!name.includes("\\")) return name;
  const bytes = Buffer.from(name)
    .toString("latin1")
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length > 1 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, "latin1").toString();
}

/** A line of `tar -tv`. GNU tar quotes its names, as asked; BusyBox's gives them bare. */
function memberOf(line: string): Member {
  const [, type, rest] = /^(.).*? \d\d:\d\d(?::\d\d)? +(.*)$/s.exec(line) ?? [];
  if (rest === undefined) throw new UserError(`The listing of tar cannot be read: ${line}`);
  const quoted =
    rest.startsWith('"') && Array.from(rest.matchAll(/"((?:[^"\\]|\\.)*)"/gs), ([, name = ""]) => unescaped(name));
  const [name = "", target] = quoted || rest.split(" -> ");
  if (type === "d") return { name: name.replace(/\/*$/, "/"), kind: "dir" };
  return type === "l" ? { name, kind: "link" } : { name, kind: "file", sameAs: target };
}

/** The user's options as arguments. A first word with no dash is a bundle of letters, as on tar's own command line. */
function argumentsOf({ options = "", list_options }: TarOptions): string[] {
  const words = shellSplit(options).flatMap((word, i) => {
    const isBundle = /^-[a-zA-Z]+$/.test(word) || (i === 0 && !word.startsWith("-"));
    if (!isBundle) return word === "--verbose" ? [] : word;
    const letters = word.replace(/^-|[xvf]/g, "");
    return letters ? `-${letters}` : [];
  });
  const namesOne = words.some((word) => /^(-[a-zA-Z]*[zjJZI]|--(use-comp|gzip|bzip2|xz|lz|zstd))/.test(word));
  return list_options && !namesOne ? [`--use-compress-program=${list_options}`, ...words] : words;
}

export const stripCountOf = (options = ""): number =>
  Number(/--strip(?:-components)?(?:\s+|=)["']?(\d+)/.exec(options)?.[1] ?? 0);

/** The options that decide how the archive is read, and which members come out under which names. */
const SHAPING = /^(-I|--use-compress-program|--exclude|--exclude-from|--transform|--xform)(=|$)/;

export async function listTar(file: string, options: TarOptions, { exec }: Context): Promise<Member[]> {
  const words = argumentsOf(options);
  const shaping = words.filter((word, i) => SHAPING.test(word) || SHAPING.exec(words[i - 1] ?? "")?.[2] === "");
  const env = {
    LC_ALL: "C",
    TAR_OPTIONS: "--quoting-style=c --numeric-owner --absolute-names --show-transformed-names",
  };
  const { stdout } = await exec(["tar", "-tv", ...shaping, "-f", file], { env, check: true });
  return stdout
    .split("\n")
    .filter((line) => line && !line.startsWith("V"))
    .map(memberOf);
}

/** Gives the names that tar prints. */
export async function extractTar(
  file: string,
  folder: string,
  options: TarOptions,
  { exec, job }: Context,
): Promise<string[]> {
  const argv = ["tar", "-xv", ...(options.options ? [] : ["-p"]), ...argumentsOf(options), "-f", file];
  const { stdout } = await exec(argv, {
    cwd: folder,
    env: { TAR_OPTIONS: undefined },
    signal: job.signal,
    check: true,
  });
  return stdout.split("\n").filter(Boolean).map(unescaped);
}
