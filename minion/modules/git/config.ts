// git's own settings, of one repository or of a user.
import { UserError } from "../../../shared/errors.ts";
import { flag, kind, listOf, optional, readAs, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { Git, type GitOptions } from "./git.ts";

export const global = optional(flag("Use the user's own settings, not a repository's."), false);
export const all = optional(flag("Take every value of a key that has several."), false);
export const value_regex = optional(text("Only the values that match this regular expression."));

export const valueArguments = {
  value: optional(text("The one value.")),
  multivar: optional(
    kind("a list, or text with commas", (value) =>
      typeof value === "string" ? value.split(",") : readAs(listOf(text()), value),
    )("Several values."),
  ),
};

export function valuesOf({ value, multivar }: { value?: string; multivar?: string[] }): string[] {
  if (multivar && value === undefined) return multivar;
  if (!multivar && value !== undefined) return [value];
  throw new UserError("Give one of value and multivar.");
}

export class Settings {
  readonly #git: Git;
  readonly #scope: string;

  constructor(context: Context, repository: string | undefined, options: GitOptions & { readonly global: boolean }) {
    if (!options.global && !repository) throw new UserError("Name a repository, or set global: True.");
    this.#git = new Git(context, options.global ? undefined : repository, options);
    this.#scope = options.global ? "--global" : "--local";
  }

  async #read(...args: string[]): Promise<string[] | undefined> {
    return (await this.#git.ask("config", this.#scope, "--null", ...args))?.split("\0").slice(0, -1);
  }

  get(key: string): Promise<string[] | undefined> {
    return this.#read("--get-all", "--", key);
  }

  async matching(keys: string, values?: string): Promise<Map<string, string[]>> {
    const found = new Map<string, string[]>();
    for (const entry of (await this.#read("--get-regexp", "--", keys, ...(values ? [values] : []))) ?? []) {
      const [key = "", ...lines] = entry.split("\n");
      found.set(key, [...(found.get(key) ?? []), lines.join("\n")]);
    }
    return found;
  }

  async set(key: string, values: readonly string[], add = false): Promise<void> {
    if (!values.length && !add) await this.#git.attempt(["config", this.#scope, "--unset-all", "--", key], [5]);
    for (const [index, value] of values.entries()) {
      await this.#git.run("config", this.#scope, index || add ? "--add" : "--replace-all", "--", key, value);
    }
  }

  async unset(key: string, values: string | undefined, isAll: boolean): Promise<void> {
    const args = ["config", this.#scope, isAll ? "--unset-all" : "--unset", "--", key, ...(values ? [values] : [])];
    if ((await this.#git.attempt(args, [5])).status === 0) return;
    throw new UserError(`'${key}' has no such value, or has several. To remove several, set all: True.`);
  }
}
