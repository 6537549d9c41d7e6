// The functions that write.
import path from "node:path";
import { flag, optional, secret, text, words } from "../../../shared/functions/args.ts";
import type { Data } from "../../../shared/values/value.ts";
import { asUser, cwd, identity, login, passedOn, refName, reporting, usual } from "./arguments.ts";
import { all, global, Settings, value_regex, valueArguments, valuesOf } from "./config.ts";
import { gitFunction, given } from "./define.ts";
import { type Git, redacted, withLogin } from "./git.ts";
import { initArguments, initialise } from "./init.ts";

const local = { ...passedOn, ...usual };
const saltenv = optional(text("Where salt:// keys are."));
const overNetwork = { ...passedOn, ...asUser, identity, ...reporting, saltenv };
const rev = optional(refName("The revision."));
const remote = optional(refName("The remote."));
const filename = text("The path, from the repository's folder.");

/** For the subcommands that report on standard error. */
async function said(git: Git, ...args: string[]): Promise<string> {
  const { stdout, stderr } = await git.attempt(args);
  return redacted(`${stderr}${stdout}`.trimEnd());
}

export const init = gitFunction(
  "writes",
  "Make a repository.",
  { cwd, bare: optional(flag("Make it with no work tree."), false), ...initArguments, ...local },
  (git, args) => initialise(git.in(undefined), args.cwd, args),
);

export const clone = gitFunction(
  "writes",
  "Clone a repository.",
  {
    cwd,
    url: text("The repository."),
    name: optional(text("The clone's folder below `cwd`. Default: `cwd` itself.")),
    ...passedOn,
    ...asUser,
    identity,
    ...login,
    ...reporting,
    saltenv,
  },
  async (git, args) => {
    const target = path.resolve(args.cwd, args.name ?? "");
    await git.in(undefined).run("clone", ...args.opts, "--", withLogin(args.url, args), target);
    return true;
  },
);

function fetched(before: Map<string, string>, after: Map<string, string>): Data {
  const changed = (isTag: boolean, isNew: boolean): [name: string, { old?: string; new: string }][] =>
    [...after]
      .filter(([ref, sha]) => before.get(ref) !== sha && !ref.endsWith("/HEAD"))
      .filter(([ref]) => ref.startsWith("refs/tags/") === isTag && before.has(ref) !== isNew)
      .map(([ref, sha]) => [
        ref.replace(/^refs\/(remotes\/[^/]+|\w+)\//, ""),
        { old: before.get(ref)?.slice(0, 7), new: sha.slice(0, 7) },
      ]);
  const names = (entries: [string, unknown][]): Data => (entries.length ? entries.map(([name]) => name) : undefined);
  const updated = changed(false, false);
  return {
    "new branches": names(changed(false, true)),
    "updated branches": updated.length ? new Map(updated) : undefined,
    "new tags": names(changed(true, true)),
    "updated tags": names(changed(true, false)),
  };
}

export const fetch = gitFunction(
  "writes",
  "Fetch, and say which branches and tags are new or have moved.",
  {
    cwd,
    remote,
    force: optional(flag("Follow rewritten history."), false),
    refspecs: optional(words("What to fetch."), []),
    ...overNetwork,
  },
  async (git, args) => {
    const before = await git.localRefs();
    const from = args.remote ?? (args.refspecs.length > 0 && "origin");
    await git.run("fetch", ...args.opts, ...given(args.force && "--force", "--", from), ...args.refspecs);
    return fetched(before, await git.localRefs());
  },
);

export const pull = gitFunction("writes", "Run `git pull`.", { cwd, ...overNetwork }, (git, { opts }) =>
  git.run("pull", ...opts),
);

export const push = gitFunction(
  "writes",
  "Run `git push`.",
  { cwd, remote, ref: optional(refName("What to push.")), ...overNetwork },
  (git, args) => git.run("push", ...args.opts, ...given(args.remote ?? (args.ref && "origin"), args.ref)),
);

export const submodule = gitFunction(
  "writes",
  "Run `git submodule`.",
  { cwd, command: refName("Such as `update`."), ...overNetwork },
  (git, { command, opts }) => git.run("submodule", command, ...opts),
);

export const checkout = gitFunction(
  "writes",
  "Run `git checkout`.",
  { cwd, rev, force: optional(flag("Discard uncommitted changes."), false), ...local },
  (git, args) => said(git, "checkout", ...given(args.force && "--force"), ...args.opts, ...given(args.rev)),
);

export const reset = gitFunction(
  "writes",
  "Run `git reset`.",
  { cwd, ...passedOn, ...asUser, identity, ...reporting },
  (git, { opts }) => git.run("reset", ...opts),
);

export const merge = gitFunction(
  "writes",
  "Run `git merge`.",
  { cwd, rev, ...passedOn, ...asUser, identity, ...reporting },
  (git, args) => git.run("merge", ...args.opts, ...given(args.rev)),
);

export const rebase = gitFunction(
  "writes",
  "Run `git rebase`.",
  { cwd, rev: optional(refName("The new base."), "master"), ...local },
  (git, args) => git.run("rebase", ...args.opts, args.rev),
);

export const stash = gitFunction(
  "writes",
  "Run `git stash`.",
  { cwd, action: optional(refName("Such as `pop`."), "save"), ...local },
  (git, { action, opts }) => git.run("stash", action, ...opts),
);

export const add = gitFunction("writes", "Stage a path.", { cwd, filename, ...local }, (git, args) =>
  git.run("add", "--verbose", ...args.opts, "--", args.filename),
);

export const rm = gitFunction("writes", "Run `git rm`.", { cwd, filename, ...local }, (git, args) =>
  git.run("rm", ...args.opts, "--", args.filename),
);

export const commit = gitFunction(
  "writes",
  "Commit what is staged, or one path.",
  { cwd, message: text("The message."), ...passedOn, ...asUser, filename: optional(filename), ...reporting },
  (git, args) => git.run("commit", "-m", args.message, ...args.opts, "--", ...given(args.filename)),
);

export const discard_local_changes = gitFunction(
  "writes",
  "Undo the changes that are not staged.",
  { cwd, path: optional(filename, "."), ...usual },
  (git, args) => said(git, "checkout", "--", args.path),
);

export const branch = gitFunction(
  "writes",
  "Run `git branch`.",
  { cwd, name: optional(refName("The branch.")), ...local },
  async (git, { opts, name }) => {
    await git.run("branch", ...opts, ...given(name));
    return true;
  },
);

export const tag = gitFunction(
  "writes",
  "Make a tag, or with `opts=-d` delete one.",
  {
    cwd,
    name: refName("The tag."),
    ref: optional(refName("What it names."), "HEAD"),
    message: optional(text("The message of an annotated tag.")),
    ...local,
  },
  (git, { name, ref, message, opts }) => {
    const deletes = opts.includes("-d") || opts.includes("--delete");
    return said(git, "tag", ...given(message && `--message=${message}`), ...opts, name, ...given(!deletes && ref));
  },
);

export const remote_set = gitFunction(
  "writes",
  "Add a remote or change its URLs, and give them.",
  {
    cwd,
    url: text("The URL to fetch from."),
    remote: optional(refName("The remote."), "origin"),
    ...asUser,
    ...login,
    push_url: optional(text("Another URL to push to.")),
    push_https_user: optional(secret(text("The user for it."))),
    push_https_pass: optional(secret(text("That user's password."))),
    ...reporting,
  },
  async (git, args) => {
    const { remote: name, push_url, push_https_user: https_user, push_https_pass: https_pass } = args;
    await git.setRemote(name, args.url);
    if (push_url)
      await git.run("remote", "set-url", "--push", "--", name, withLogin(push_url, { https_user, https_pass }));
    else await git.attempt(["config", "--unset-all", `remote.${name}.pushurl`], [5]);
    return (await git.remotes(true)).get(name);
  },
);

export const config_set = gitFunction(
  "writes",
  "Change a setting, and give its values.",
  {
    key: text("The key."),
    ...valueArguments,
    cwd: optional(cwd),
    ...usual,
    global,
    add: optional(flag("Keep the values that it has."), false),
  },
  async (_git, args, context) => {
    const settings = new Settings(context, args.cwd, args);
    await settings.set(args.key, valuesOf(args), args.add);
    return settings.get(args.key);
  },
);

export const config_unset = gitFunction(
  "writes",
  "Remove a setting.",
  { key: text("The key."), value_regex, cwd: optional(cwd), ...usual, global, all },
  async (_git, args, context) => {
    await new Settings(context, args.cwd, args).unset(args.key, args.value_regex, args.all);
    return true;
  },
);
