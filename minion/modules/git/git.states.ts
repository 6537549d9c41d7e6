import { type Bound, flag, optional } from "../../../shared/functions/args.ts";
import { change, defineState, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { absolutePath } from "../file/paths.ts";
import { asUser, checkoutArguments, identity, login, output_encoding, refName, source } from "./arguments.ts";
import {
  cloneChanges,
  cloneInto,
  empty,
  guardUnnamedCommits,
  isHash,
  isOccupied,
  isRepository,
  requireCommit,
  revisionAmong,
  short,
  submodulesLag,
  whenReady,
  withSubmodules,
} from "./checkout.ts";
import { Git, redacted, withLogin } from "./git.ts";
import { initArguments, initialise } from "./init.ts";

export const present = defineState({
  summary: "Keep a repository in a folder.",
  args: {
    name: absolutePath("The folder."),
    force: optional(flag("Replace what the folder holds, if it is not a repository."), false),
    bare: optional(flag("Make it with no work tree."), true),
    ...initArguments,
    ...asUser,
    output_encoding,
  },
  plan(args, context) {
    const { name } = args;
    if (isRepository(name, args.bare)) return unchanged(`${name} is a repository`);
    const isForced = isOccupied(name, args.force, "force");
    const apply = async (): Promise<Report> => {
      const git = new Git(context, undefined, args);
      if (isForced) {
        // Nothing is removed if git cannot run.
        await git.run("--version");
        empty(name);
      }
      return { comment: await initialise(git, name, args) };
    };
    return change({ new: name, "forced init": isForced || undefined }, apply, `A repository would be made in ${name}`);
  },
});

const detachedArguments = {
  ...source,
  rev: refName("The branch, tag or commit."),
  fetch_remote: optional(flag("Ask the remote what a branch or tag means now."), true),
  hard_reset: optional(flag("Discard uncommitted changes."), false),
  ...checkoutArguments,
};
type Detached = Bound<typeof detachedArguments>;

async function detachedRevision(git: Git, args: Detached, isThere: boolean): Promise<string> {
  const { rev, remote } = args;
  if (isHash(rev)) return (isThere && (await git.commitOf(rev))) || rev.toLowerCase();
  if (isThere && !args.fetch_remote) {
    return (await git.commitOf(`refs/remotes/${remote}/${rev}`)) ?? requireCommit(git, `refs/tags/${rev}`);
  }
  return revisionAmong(await git.in(undefined).remoteRefs(args.name), rev)?.sha ?? rev;
}

function planDetachedClone(git: Git, args: Detached, revision: string): Plan {
  const forced = { "forced clone": isOccupied(args.target, args.force_clone, "force_clone") || undefined };
  const apply = async (): Promise<Report> => {
    const commit = await cloneInto(git, args, ["--no-checkout", "--origin", args.remote], async (clone) => {
      const found = await requireCommit(clone, revision);
      await clone.run("checkout", "--detach", found);
      return found;
    });
    const comment = `${redacted(args.name)} was cloned to ${args.target}, at ${short(commit)}`;
    return withSubmodules(git, args.submodules, { changes: { ...forced, HEAD: { old: null, new: commit } }, comment });
  };
  const comment = `${redacted(args.name)} would be cloned to ${args.target}`;
  return change({ ...forced, HEAD: { old: null, new: revision } }, apply, comment);
}

async function planDetached(git: Git, args: Detached): Promise<Plan> {
  const { target, remote } = args;
  const isThere = isRepository(target);
  const revision = await detachedRevision(git, args, isThere);
  if (!isThere) return planDetachedClone(git, args, revision);
  const head = await git.commitOf("HEAD");
  const resets = args.hard_reset && (await git.isDirty());
  const lags = args.submodules && (await submodulesLag(git));
  if (head === revision && !resets && !lags) return unchanged(`${target} is at ${short(head)}`);
  if (head !== revision && !args.force_checkout) await guardUnnamedCommits(git);
  const lesser = { "forced update": resets || undefined, submodules: lags ? "updated" : undefined };
  const changesFor = (commit: string): Report["changes"] =>
    commit === head ? lesser : { HEAD: { old: head ?? null, new: commit } };
  const apply = async (): Promise<Report> => {
    if (args.fetch_remote && head !== revision && !(isHash(args.rev) && (await git.commitOf(revision)))) {
      if ((await git.urlOf(remote)) !== withLogin(args.name, args)) await git.setRemote(remote, args.name);
      await git.run("fetch", "--force", "--tags", "--", remote, `refs/heads/*:refs/remotes/${remote}/*`);
    }
    const commit = await requireCommit(git, revision);
    if (resets) await git.run("reset", "--hard", "HEAD");
    await git.run("checkout", "--detach", args.force_checkout ? "--force" : "--no-overwrite-ignore", commit);
    return withSubmodules(git, args.submodules, {
      changes: changesFor(commit),
      comment: `${target} is at ${short(commit)}`,
    });
  };
  return change(changesFor(revision), apply, `${short(revision)} would be checked out in ${target}`);
}

export const detached = defineState({
  summary: "Keep a clone at a revision, on no branch.",
  args: detachedArguments,
  plan: (args, context) =>
    whenReady(args, isRepository(args.target) ? [] : [args.name], cloneChanges(args), () =>
      planDetached(new Git(context, args.target, args), args),
    ),
});

async function planBranch(git: Git, branch: string): Promise<Plan> {
  const old = (await git.branch()) ?? "HEAD";
  if (old === branch) return unchanged(`${git.folder} is on ${branch}`);
  // A tag leaves HEAD detached.
  const tagged = old === "HEAD" && (await git.commitOf(`refs/tags/${branch}`));
  if (tagged && tagged === (await git.commitOf("HEAD"))) return unchanged(`${git.folder} is at ${branch}`);
  await guardUnnamedCommits(git);
  const apply = async (): Promise<Report> => {
    const isKnown = (await git.commitOf(branch)) !== undefined;
    await git.run(
      "checkout",
      "--no-overwrite-ignore",
      ...(isKnown ? [branch] : ["-b", branch, `origin/${branch}`]),
      "--",
    );
    return { comment: `${git.folder} is now on ${branch}` };
  };
  return change({ branch: { old, new: branch } }, apply, `${git.folder} would change to ${branch}`);
}

export const cloned = defineState({
  summary: "Clone a repository once, and never update it.",
  args: {
    ...source,
    branch: optional(refName("The branch to have checked out.")),
    ...asUser,
    identity,
    ...login,
    output_encoding,
  },
  plan(args, context) {
    const { target, branch } = args;
    const git = new Git(context, target, args);
    if (isRepository(target)) return branch ? planBranch(git, branch) : unchanged(`${target} is a repository`);
    const apply = (): Promise<Report> =>
      cloneInto(git, args, branch ? ["--branch", branch] : [], async () => ({
        comment: `${redacted(args.name)} was cloned to ${target}`,
      }));
    const changes = cloneChanges(args, isOccupied(target, false));
    return change(changes, apply, `${redacted(args.name)} would be cloned to ${target}`);
  },
});
