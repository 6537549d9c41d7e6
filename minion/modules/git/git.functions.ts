// The functions that only read.
import { UserError } from "../../../shared/errors.ts";
import { flag, optional, text, words } from "../../../shared/functions/args.ts";
import { asUser, cwd, identity, login, output_encoding, passedOn, refName, reporting, usual } from "./arguments.ts";
import { isRepository } from "./checkout.ts";
import { all, global, Settings, value_regex } from "./config.ts";
import { gitFunction, given } from "./define.ts";
import { type Git, linesOf } from "./git.ts";

const rev = optional(refName("The revision."), "HEAD");
const redact_auth = optional(flag("Hide the credentials in URLs."), true);
const overNetwork = { ...asUser, identity, ...login, ...reporting, saltenv: optional(text("Where salt:// keys are.")) };

export const version = gitFunction(
  "reads",
  "git's version.",
  { versioninfo: optional(flag("Give it as a list of numbers."), false) },
  async (git, { versioninfo }) => {
    const number = (await git.run("--version")).split(" ")[2] ?? "";
    return versioninfo ? number.split(".").map((part) => (/^\d+$/.test(part) ? Number(part) : part)) : number;
  },
);

export const current_branch = gitFunction(
  "reads",
  "The branch that is checked out, or HEAD if there is none.",
  { cwd, ...usual },
  async (git) => (await git.branch()) ?? "HEAD",
);

export const revision = gitFunction(
  "reads",
  "The hash of a revision.",
  { cwd, rev, short: optional(flag("Abbreviate it."), false), ...usual },
  (git, args) => git.run("rev-parse", ...given(args.short && "--short"), args.rev),
);

export const rev_parse = gitFunction(
  "reads",
  "Run `git rev-parse`.",
  { cwd, rev: optional(refName("The revision.")), ...passedOn, ...usual },
  (git, args) => git.run("rev-parse", ...args.opts, ...given(args.rev)),
);

export const describe = gitFunction(
  "reads",
  "Name a revision by its nearest tag.",
  { cwd, rev, ...usual },
  (git, args) => git.run("describe", "--always", args.rev),
);

const STATES: Readonly<Record<string, string>> = { M: "modified", A: "new", D: "deleted", "??": "untracked" };

export const status = gitFunction("reads", "The files that differ, by how.", { cwd, ...usual }, async (git) => {
  const files: Record<string, string[]> = {};
  for (const entry of given(...(await git.run("status", "-z", "--porcelain", "--no-renames")).split("\0"))) {
    const code = entry.slice(0, 2).trim();
    const state = STATES[code] ?? code;
    files[state] = [...(files[state] ?? []), entry.slice(3)];
  }
  return files;
});

export const diff = gitFunction(
  "reads",
  "Run `git diff`.",
  {
    cwd,
    item1: optional(refName("A revision, or with `no_index` a path.")),
    item2: optional(refName("Another.")),
    ...passedOn,
    ...asUser,
    no_index: optional(flag("Compare two paths outside a repository."), false),
    cached: optional(flag("Compare what is staged."), false),
    paths: optional(words("Only these paths."), []),
    output_encoding,
  },
  async (git, { opts, no_index, cached, item1, item2, paths }) => {
    const chosen = given(no_index && "--no-index", cached && "--cached", item1, item2, paths.length > 0 && "--");
    return (await git.attempt(["diff", ...opts, ...chosen, ...paths], no_index ? [1] : [])).stdout;
  },
);

const names = async (git: Git, prefix: string): Promise<string[]> =>
  linesOf(await git.run("for-each-ref", "--format=%(refname:short)", prefix));

export const list_branches = gitFunction(
  "reads",
  "The names of the branches.",
  { cwd, remote: optional(flag("The remotes' branches instead."), false), ...usual },
  (git, { remote }) => names(git, remote ? "refs/remotes/" : "refs/heads/"),
);

export const list_tags = gitFunction("reads", "The names of the tags.", { cwd, ...usual }, (git) =>
  names(git, "refs/tags/"),
);

export const is_worktree = gitFunction(
  "reads",
  "Whether a folder is a work tree that was added to another repository.",
  { cwd, ...asUser, output_encoding },
  async (git, args) =>
    isRepository(args.cwd) && new Set(linesOf(await git.run("rev-parse", "--git-dir", "--git-common-dir"))).size > 1,
);

export const remotes = gitFunction(
  "reads",
  "Each remote's URLs.",
  { cwd, ...asUser, redact_auth, ...reporting },
  (git, args) => git.remotes(args.redact_auth),
);

export const remote_get = gitFunction(
  "reads",
  "One remote's URLs.",
  { cwd, remote: optional(text("The remote."), "origin"), ...asUser, redact_auth, ...reporting },
  async (git, args) => {
    const urls = (await git.remotes(args.redact_auth)).get(args.remote);
    if (!urls) throw new UserError(`${args.cwd} has no remote '${args.remote}'.`);
    return urls;
  },
);

export const remote_refs = gitFunction(
  "reads",
  "A remote repository's refs, each with its hash.",
  {
    url: text("The repository."),
    heads: optional(flag("Only branches."), false),
    tags: optional(flag("Only tags."), false),
    ...overNetwork,
    filter: optional(text("A glob of the refs.")),
  },
  (git, { url, heads, tags, filter }) =>
    git.remoteRefs(url, given(heads && "--heads", tags && "--tags"), ...given(filter)),
);

export const ls_remote = gitFunction(
  "reads",
  "Run `git ls-remote`, and give each ref with its hash.",
  {
    cwd: optional(cwd),
    remote: optional(text("A remote's name, or a URL."), "origin"),
    ref: optional(text("A glob of the refs.")),
    ...passedOn,
    ...overNetwork,
  },
  (git, { remote, opts, ref }) => git.remoteRefs(remote, opts, ...given(ref)),
);

export const config_get = gitFunction(
  "reads",
  "A setting's value, or None.",
  { key: text("The key."), cwd: optional(cwd), ...usual, global, all },
  async (_git, args, context) => {
    const values = await new Settings(context, args.cwd, args).get(args.key);
    return args.all ? values : values?.at(-1);
  },
);

export const config_get_regexp = gitFunction(
  "reads",
  "The settings whose keys match, each with its values.",
  { key: text("A regular expression."), value_regex, cwd: optional(cwd), ...usual, global },
  (_git, args, context) => new Settings(context, args.cwd, args).matching(args.key, args.value_regex),
);

export { config_get_regexp as config_get_regex };
