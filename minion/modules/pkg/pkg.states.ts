import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, kind, optional, readAs, text, unsupported, words } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { change, defineState, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { isDict, isList } from "../../../shared/values/value.ts";
import { readSelections, setSelections } from "../debconf/selections.ts";
import * as arg from "./arguments.ts";
import { holdChanges, setHolds } from "./holds.ts";
import { fileTarget, type InstallOptions, installTargets, LATEST, lacking, resolve } from "./install.ts";
import type { Target } from "./managers/manager.ts";
import { alteredFiles, type Verification } from "./managers/rpm.ts";
import { ifPossible } from "./possible.ts";
import { type Changes, installedNow, managerOf, type Outcome, refreshIfDue, wantedBy } from "./system.ts";
import { claim, doTogether, hasUnreported } from "./together.ts";

const verification = kind(
  "True, or a list with ignore_types and verify_options",
  (value): Verification | false | undefined => {
    if (!isList(value)) return readAs(flag(), value) && {};
    const fields = new Map(value.flatMap((item) => (isDict(item) ? [...item] : [])));
    const list = (key: string): string[] | undefined => readAs(words(), fields.get(key) ?? []);
    return { ignore_types: list("ignore_types"), verify_options: list("verify_options") };
  },
);

const common = {
  update_holds: optional(flag("Move a held package, and hold it again afterwards."), false),
  hold: optional(flag("True holds the packages, and False releases them. Either lets this state move them.")),
  resolve_capabilities: optional(flag("Let a package that provides a name stand for the package of that name."), false),
  debconf: optional(text("apt: a file of debconf answers to set before installing.")),
  ...arg.transactionOptions,
};

const installedArguments = {
  name: text("The package."),
  version: optional(text("Such as `1.2-3`, `1.2*`, `>=1.2, <2` or `latest`.")),
  refresh: arg.stateRefresh,
  fromrepo: arg.fromrepo,
  skip_verify: arg.skipVerify,
  skip_suggestions: arg.skipSuggestions,
  pkgs: arg.pkgs,
  sources: arg.sources,
  allow_updates: optional(flag("Leave a package that is newer than its `version` as it is."), false),
  pkg_verify: optional(verification("dnf, yum, zypper: reinstall a package whose files were altered."), false),
  normalize: arg.normalize,
  ignore_epoch: arg.ignoreEpoch,
  reinstall: optional(flag("Install the packages again on every run."), false),
  verify_ssl: optional(flag("Check the certificate of the server of a source."), true),
  ...common,
};

type Settings = InstallOptions &
  Partial<Pick<Bound<typeof installedArguments>, "refresh" | "debconf" | "pkg_verify" | "sources">>;

const listed = (names: Iterable<string>): string => [...names].join(", ");

async function altered(wanted: arg.Wanted, { pkg_verify }: Settings, context: Context): Promise<arg.Wanted> {
  const found: arg.Wanted = new Map();
  if (!pkg_verify) return found;
  if (managerOf(context).extension !== ".rpm") throw new UserError("pkg_verify needs dnf, yum or zypper.");
  const installed = await installedNow(context);
  for (const [name, condition] of wanted) {
    if (installed.has(name) && (await alteredFiles([name], pkg_verify, context)).size) found.set(name, condition);
  }
  return found;
}

/** A file is fetched only to learn whether the installed version is its own. */
async function staleSources({ sources = new Map(), ...settings }: Settings, context: Context): Promise<arg.Wanted> {
  const [installed, stale] = [await installedNow(context), new Map() as arg.Wanted];
  for (const [written, url] of sources) {
    const name = managerOf(context).normalize(written, context);
    const target = installed.has(name) ? await ifPossible(() => fileTarget(name, url, settings, context)) : undefined;
    if (target?.step !== "reinstall") stale.set(name, undefined);
  }
  return stale;
}

/** The packages that are not as wanted. */
async function amiss(wanted: arg.Wanted, settings: Settings, context: Context): Promise<arg.Wanted> {
  const missing = await (settings.sources ? staleSources(settings, context) : lacking(wanted, settings, context));
  return new Map([...missing, ...(await altered(wanted, settings, context))]);
}

async function targetsFor(due: arg.Wanted, settings: Settings, context: Context): Promise<Target[]> {
  if (!settings.sources) return resolve(due, settings, context);
  const targets: Target[] = [];
  for (const [name, url] of settings.sources) {
    if (due.has(managerOf(context).normalize(name, context)))
      targets.push(await fileTarget(name, url, settings, context));
  }
  return targets;
}

const wantsLatest = (wanted: arg.Wanted): boolean => [...wanted.values()].includes(LATEST);

async function install(wanted: arg.Wanted, settings: Settings, context: Context): Promise<Outcome> {
  const due = settings.reinstall ? wanted : await amiss(wanted, settings, context);
  if (!due.size) return installTargets([], settings, context);
  await refreshIfDue(settings, context);
  if (settings.debconf && managerOf(context).name === "apt") {
    await setSelections(await readSelections(settings.debconf, context), context);
  }
  const options = { ...settings, reinstall: settings.reinstall || Boolean(settings.pkg_verify) };
  return installTargets(await targetsFor(due, options, context), options, context);
}

/** Salt puts a hold on a second line of the package's change. */
function addHolds(changes: Changes, holds: Changes): Changes {
  const joined = (first = "", second = ""): string => (first ? `${first}\n${second}` : second);
  for (const [name, hold] of holds) {
    const own = changes.get(name);
    changes.set(name, { old: joined(own?.old, hold.old), new: joined(own?.new, hold.new) });
  }
  return changes;
}

async function apply(wanted: arg.Wanted, settings: Settings, context: Context): Promise<Report> {
  const { changes, error } = claim(wanted.keys(), await install(wanted, settings, context), context);
  if (error) return { result: false, changes, comment: error };
  const still = await amiss(wanted, settings, context);
  const installed = await installedNow(context);
  const missed = [...still.keys()].filter((name) => !settings.only_upgrade || installed.has(name));
  if (missed.length) {
    return {
      result: false,
      changes,
      comment: `The package manager reported no error, but these are not as wanted: ${listed(missed)}`,
    };
  }
  const comment = changes.size ? [`Installed or updated: ${listed(changes.keys())}`] : [];
  const { hold } = settings;
  if (hold === undefined || (!hold && !managerOf(context).holds)) return { changes, comment: comment[0] };
  try {
    const holds = await setHolds(wanted.keys(), hold, context);
    if (holds.size) comment.push(`${hold ? "Held" : "Released"}: ${listed(holds.keys())}`);
    return { changes: addHolds(changes, holds), comment: comment.join("\n") };
  } catch (thrown) {
    if (!(thrown instanceof UserError)) throw thrown;
    return { result: false, changes, comment: [...comment, thrown.message].join("\n") };
  }
}

async function plan(wanted: arg.Wanted, given: Settings, context: Context): Promise<Plan> {
  if (!wanted.size) return unchanged("No packages are listed");
  // The index is a cache, and without a fresh one nothing can be said about the latest version.
  if (wantsLatest(wanted)) await refreshIfDue(given, context);
  const settings = wantsLatest(wanted) ? { ...given, refresh: false } : given;
  const { hold, reinstall, only_upgrade } = settings;
  const installed = await installedNow(context);
  const all = reinstall ? wanted : await amiss(wanted, settings, context);
  const due = [...all.keys()].filter((name) => !only_upgrade || installed.has(name));
  const minds = hold || (hold === false && managerOf(context).holds);
  const holds = minds ? await holdChanges(wanted.keys(), hold === true, context) : new Map();
  if (!due.length && !holds.size && !hasUnreported(wanted.keys(), context)) {
    return unchanged(`Already installed as wanted: ${listed(wanted.keys())}`);
  }
  const predicted = new Map([...holds, ...due.map((name) => [name, { old: "", new: "installed" }] as const)]);
  const comment = [
    ...(due.length ? [`Would be installed or updated: ${listed(due)}`] : []),
    ...(holds.size ? [`Would be ${hold ? "held" : "released"}: ${listed(holds.keys())}`] : []),
  ];
  return change(predicted, (write) => apply(wanted, settings, write), comment.join("\n") || undefined);
}

function wantedByState(args: Bound<typeof installedArguments>, context: Context): arg.Wanted {
  if (args.pkgs?.size && args.sources?.size) throw new UserError("Give pkgs or sources, not both.");
  if (!args.sources?.size) return wantedBy(args, context);
  return wantedBy({ pkgs: new Map([...args.sources.keys()].map((name) => [name, undefined])) }, context);
}

export const installed = defineState({
  summary: "Keep packages installed, at a version if one is given.",
  notes:
    "A name that is no package of its own counts as installed when an installed package provides it. " +
    "apt, dnf 4 and zypper are tested against the real tools; apk, yum and dnf 5 follow their documented output.",
  args: installedArguments,
  aliases: arg.REPO_ALIAS,
  plan: (args, context) =>
    plan(wantedByState(args, context), { ...args, sources: args.sources?.size ? args.sources : undefined }, context),
  async merge(all, context) {
    // Files and reinstalls would be done twice: ahead of their turn, and at it.
    const joins = (args: (typeof all)[number]): boolean => !args.sources && !args.reinstall && !args.pkg_verify;
    if (all[0] && !joins(all[0])) return;
    const wantedOf = (args: (typeof all)[number]): arg.Wanted => wantedBy(args, context);
    await doTogether(all.filter(joins), wantedOf, context, (wanted, args) => install(wanted, args, context));
  },
});

const atLatest = (args: Parameters<typeof wantedBy>[0], context: Context): arg.Wanted =>
  new Map([...wantedBy(args, context).keys()].map((name) => [name, LATEST]));

export const latest = defineState({
  summary: "Keep packages at the newest version that the repositories have.",
  notes: "A dry run refreshes the package index too, unless `refresh` is False.",
  args: {
    name: text("The package."),
    refresh: arg.stateRefresh,
    fromrepo: arg.fromrepo,
    skip_verify: arg.skipVerify,
    pkgs: arg.pkgs,
    skip_suggestions: arg.skipSuggestions,
    normalize: arg.normalize,
    sources: unsupported("a file has one version. Use pkg.installed."),
    watch_flags: optional(flag("Only Gentoo reads it, as in Salt."), true),
    ...common,
  },
  aliases: arg.REPO_ALIAS,
  plan: (args, context) => plan(atLatest(args, context), args, context),
  merge: (all, context) =>
    doTogether(
      all,
      (args) => atLatest(args, context),
      context,
      (wanted, args) => install(wanted, { ...args, refresh: false }, context),
    ),
});
