// Requirements that can be judged without starting pip, and requirements files that pip could not reach by itself.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { requireSource } from "../../../shared/files/source.ts";
import { parseSaltUrl, withoutCredentials } from "../../../shared/files/url.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { accountOf } from "../../../shared/host/accounts.ts";
import { decodeText } from "../../../shared/host/text.ts";
import { byPlace, OPERATORS } from "../pkg/versions.ts";
import type { PipOptions } from "./arguments.ts";

/** `Foo_Bar` and `foo-bar` are one project. */
export const canonical = (name: string): string => name.replace(/[-_.]+/g, "-").toLowerCase();

/** The project that a requirement names. A path, or a URL with no `#egg=`, names none. */
export function projectOf(requirement: string): string | undefined {
  if (requirement.startsWith("-")) {
    throw new UserError(`'${withoutCredentials(requirement)}' is not a requirement. Give options under extra_args.`);
  }
  if (/^[\w.-]+\s*=\s*\w/.test(requirement)) throw new UserError(`Write '==' in place of '=' in '${requirement}'.`);
  if (/\.(whl|zip|tar\.\w+)$/.test(requirement) && !requirement.includes("@")) return undefined;
  return (/^(\w[\w.-]*)\s*(?:$|[[<>=!~;@(])/.exec(requirement) ?? /[#&]egg=([\w.-]+)/.exec(requirement))?.[1];
}

const numbers = (version: string): number[] => version.split(".").map(Number);

function meetsClause(version: string, clause: string): boolean | undefined {
  const [, operator = "", wanted, star] = /^([<>=!~]=|[<>])\s*(\d+(?:\.\d+)*)(\.\*)?$/.exec(clause.trim()) ?? [];
  if (clause.replace(/^\s*===?\s*/, "").trim() === version) return true;
  if (!wanted || !/^\d+(\.\d+)*$/.test(version)) return undefined;
  const [have, want] = [numbers(version), numbers(wanted)];
  const starts = (prefix: readonly number[]): boolean => prefix.every((part, i) => part === (have[i] ?? 0));
  if (star) return starts(want) === (operator === "==");
  const order = byPlace(have, want, (a = 0, b = 0) => Math.sign(a - b));
  return operator === "~=" ? order >= 0 && starts(want.slice(0, -1)) : OPERATORS[operator]?.includes(order);
}

/** Undefined where only pip can tell: extras, markers, URLs, and versions that are more than numbers. */
export function isMet(requirement: string, installed: ReadonlyMap<string, string>): boolean | undefined {
  const project = projectOf(requirement);
  const version = installed.get(canonical(project ?? ""));
  // pip builds a repository anew each time, so one that names its project counts as installed when that is.
  if (project && /[#&]egg=/.test(requirement)) return version !== undefined;
  const clauses = requirement.slice(project?.length).trim();
  if (!project || /[[;@(]/.test(clauses)) return undefined;
  if (version === undefined) return false;
  const verdicts = clauses ? clauses.split(",").map((clause) => meetsClause(version, clause)) : [];
  return verdicts.includes(false) ? false : verdicts.includes(undefined) ? undefined : true;
}

const INCLUDE = /^\s*(?:-r|-c|--requirement|--constraint)[\s=]*([^\s/][^\s:]*)(?=\s|$)/gm;

/** Copies a salt:// file, and those that it includes, below a folder. */
async function stage(name: string, saltenv: string | undefined, folder: string, context: Context): Promise<string> {
  const file = path.join(folder, path.resolve("/", name));
  if (fs.existsSync(file)) return file;
  const content = decodeText(fs.readFileSync(await requireSource(context, `salt://${name}`, { saltenv })), name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
  for (const [, included = ""] of content.matchAll(INCLUDE)) {
    await stage(path.join(path.dirname(name), included), saltenv, folder, context);
  }
  return file;
}

/** Calls `work` with the options that name the requirements files, as the user who runs pip can read them. */
export async function withRequirements<T>(
  options: PipOptions,
  context: Context,
  work: (words: string[]) => Promise<T>,
): Promise<T> {
  const { requirements = [], user } = options;
  const named = (files: readonly string[]): string[] => files.flatMap((file) => ["--requirement", file]);
  if (!requirements.some(parseSaltUrl)) return work(named(requirements));
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "saltern-pip-"));
  try {
    const files: string[] = [];
    for (const source of requirements) {
      const url = parseSaltUrl(source);
      files.push(url ? await stage(url.path, url.saltenv ?? options.saltenv, folder, context) : source);
    }
    const account = user ? accountOf(user) : undefined;
    // The folder itself is handed over last, so that nothing in it can be swapped meanwhile.
    for (const name of account ? [...fs.readdirSync(folder, { recursive: true }), ""] : []) {
      fs.chownSync(path.join(folder, String(name)), account?.uid ?? -1, account?.gid ?? -1);
    }
    return await work(named(files));
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
