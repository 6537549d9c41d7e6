import { UserError } from "../../../shared/errors.ts";
import {
  type Bound,
  flag,
  integer,
  kind,
  optional,
  readAs,
  secret,
  text,
  unsupported,
  words,
} from "../../../shared/functions/args.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, isDict, isList, type Value } from "../../../shared/values/value.ts";
import { variables } from "../cmd/arguments.ts";

/** Package names, each with the condition on its version if it has one. */
export type Wanted = Map<string, string | undefined>;

/** A name that starts with a dash would be an option, and apt removes a package whose name ends with one. */
export function checkName(name: string): string {
  if (/^[^\s-](\S*[^\s-])?$/.test(name)) return name;
  throw new UserError(`'${name}' is not a package name. For several packages, list them under pkgs.`);
}

function pairs(value: Value): [string, string | undefined][] | undefined {
  const items = typeof value === "string" ? (readAs(words(), value) ?? []) : asList(value);
  const found = items.flatMap((item): [Value, Value][] => (isDict(item) ? [...item] : [[item, null]]));
  if (found.some(([name, detail]) => name === null || isList(name) || isList(detail) || isDict(detail))) return;
  return found.map(([name, detail]) => [str(name).trim(), str(detail ?? "").trim() || undefined]);
}

export const packages = kind("a list of names, each alone or as `name: version`", (value): Wanted | undefined => {
  const found = pairs(value);
  return found && new Map(found);
});

export const packageFiles = kind("a list of `name: path or URL`", (value) => {
  const found = pairs(value);
  return found?.every(([, url]) => url) ? new Map(found as [string, string][]) : undefined;
});

export const pkgs = optional(packages("Several packages in place of `name`, each alone or as `name: version`."));
export const sources = optional(packageFiles("Package files in place of `name`, each as `name: path or URL`."));
export const version = optional(text("Such as `1.2-3`, `1.2*` or `>=1.2, <2`."));
export const fromrepo = optional(text("The repository to use; for apt, the release."));
export const skipVerify = optional(flag("Take packages whose signature cannot be checked."), false);
export const normalize = optional(flag("Read `name.ARCH` or `name:ARCH` as `name` for the machine's own."), true);
export const ignoreEpoch = optional(flag("Compare without epochs. Default: for an exact version that has none."));
export const skipSuggestions = optional(flag("Do not search for similar names. That search is never made."));
export const stateRefresh = optional(flag("Refresh the index first. Default: once in a run, when it is needed."));

export const packageNames = { name: optional(text("A package, or several between commas.")), pkgs };

/** Where packages come from. An option that names a package manager means nothing to the others. */
export const repoOptions = {
  enablerepo: optional(words("dnf, yum: repositories to turn on for this."), []),
  disablerepo: optional(words("dnf, yum: repositories to turn off for this."), []),
  disableexcludes: optional(text("dnf, yum: `all`, `main`, or a repository whose excludes do not count.")),
  setopt: optional(words("dnf, yum: options, each as `name=value`."), []),
  cache_valid_time: optional(integer("apt: do not refresh an index that is younger than this many seconds."), 0),
  env: optional(secret(variables("More environment variables for the package manager."))),
  root: unsupported("only the running system's packages are managed."),
};

export const transactionOptions = {
  install_recommends: optional(flag("Install recommended packages too. Default: as the system is configured.")),
  no_recommends: optional(flag("The opposite of `install_recommends`."), false),
  only_upgrade: optional(flag("apt: leave out a package that is not installed."), false),
  force_yes: optional(flag("apt: allow downgrades, unsigned packages and changes to held or essential ones."), false),
  force_conf_new: optional(flag("apt: replace edited configuration files with the package's."), false),
  novendorchange: optional(flag("zypper: keep each package's vendor. Default: as the system is configured.")),
  ...repoOptions,
};

/** All that a package manager may be told about one query or transaction. */
export type Options = Partial<Bound<typeof transactionOptions>> & {
  readonly fromrepo?: string;
  readonly skip_verify?: boolean;
  readonly downloadonly?: boolean;
  readonly dist_upgrade?: boolean;
  readonly allow_downgrades?: boolean;
  readonly exclude?: readonly string[];
};

export const recommends = (options: Options): boolean | undefined =>
  options.no_recommends ? false : options.install_recommends;

export const REPO_ALIAS = { repo: "fromrepo" };
