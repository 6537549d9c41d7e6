// Reads `gitfs_remotes` and the `git` entries of `ext_pillar`.
import type { Config } from "../../config/config.ts";
import { type Place, UserError } from "../../errors.ts";
import { type ArgTable, type Bound, optional, text } from "../../functions/args.ts";
import { tryBind } from "../../functions/bind.ts";
import { str } from "../../values/repr.ts";
import { asList, type Dict, isDict, type Value } from "../../values/value.ts";
import { confine } from "../folders.ts";
import { withoutCredentials } from "../url.ts";
import { gitfsOptions, gitfsSettings, gitPillarOptions, gitPillarSettings } from "./git.options.ts";

const ownSettings = { name: optional(text()), all_saltenvs: optional(text()) };
const gitfsTable = { ...gitfsSettings, ...ownSettings };
const pillarTable = { ...gitPillarSettings, ...ownSettings, mountpoint: optional(text(), "") };
const environmentTable = { ref: optional(text()), root: optional(text()), mountpoint: optional(text()) };

export type GitfsRemote = Bound<typeof gitfsTable> & {
  readonly url: string;
  readonly environments: ReadonlyMap<string, Bound<typeof environmentTable>>;
};
export type PillarRemote = Bound<typeof pillarTable> & { readonly url: string };

/** The pairs of a list of one-key mappings. A plain mapping does too. */
function pairs(value: Value | undefined, what: string, place?: Place): Dict {
  const items = asList(value);
  if (items.every(isDict)) return new Map(items.flatMap((item) => [...item]));
  throw new UserError(`The settings of ${what} must be a list of '- name: value' items.`, place);
}

function checked<Table extends ArgTable>(args: Table, given: Dict, what: string, place?: Place): Bound<Table> {
  const { bound, problems } = tryBind({ args }, [], given);
  if (problems[0]) throw new UserError(`In the settings of ${what}: ${problems[0].message}`, place);
  return bound;
}

/** An entry's first line, and its settings over those that the options with `prefix` give all remotes. */
function readEntry<Table extends ArgTable>(
  entry: Value,
  table: Table,
  { written }: Config,
  prefix: string,
  place?: Place,
): { head: string; settings: Bound<Table> } {
  const [head, own] = isDict(entry) && entry.size === 1 ? ([...entry][0] ?? []) : [entry];
  if (typeof head !== "string") {
    throw new UserError("A git remote must be a URL, or 'URL:' with a list of settings indented below it.", place);
  }
  const what = `the git remote ${withoutCredentials(head)}`;
  const common = Object.keys(table).map((name): [Value, Value] => [name, written.get(prefix + name) ?? null]);
  return { head: head.trim(), settings: checked(table, new Map([...common, ...pairs(own, what, place)]), what, place) };
}

/** A `root` or `mountpoint` in its plain form. */
export function folderSetting(written: string): string {
  const folder = confine(written.replace(/^salt:\/\//, "").replace(/^\/+/, ""));
  if (folder === undefined) throw new UserError(`The git root or mountpoint '${written}' must not lead upwards.`);
  return folder;
}

export function gitfsRemotes(config: Config): GitfsRemote[] {
  const options = gitfsOptions.read(config);
  const place = config.places.get("gitfs_remotes");
  return options.gitfs_remotes.map((entry) => {
    const { head, settings } = readEntry(entry, gitfsTable, config, "gitfs_", place);
    const layers = [options.gitfs_saltenv, settings.saltenv].map((layer) => pairs(layer, "saltenv", place));
    const environments = layers
      .flatMap((layer) => [...layer.keys()])
      .map((name) => {
        const what = `the environment '${str(name)}'`;
        const given = new Map(layers.flatMap((layer) => [...pairs(layer.get(name), what, place)]));
        return [str(name), checked(environmentTable, given, what, place)] as const;
      });
    return { ...settings, url: head, environments: new Map(environments) };
  });
}

/** The remotes of one `- git:` entry, each `BRANCH URL` or a URL alone. */
export function pillarRemotes(config: Config, entries: Value): PillarRemote[] {
  gitPillarOptions.read(config);
  return asList(entries).map((entry) => {
    const { head, settings } = readEntry(entry, pillarTable, config, "git_pillar_", config.places.get("ext_pillar"));
    const [, branch = settings.branch, url = head] = /^(\S+)\s+(.+)$/.exec(head) ?? [];
    return { ...settings, branch, url };
  });
}
