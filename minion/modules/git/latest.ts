// `git.latest` for a repository that is there already.
import { UserError } from "../../../shared/errors.ts";
import { change, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { fnmatch } from "../../../shared/values/fnmatch.ts";
import { type Data, toDict } from "../../../shared/values/value.ts";
import {
  type Clone,
  guardUnnamedCommits,
  type Revision,
  requireCommit,
  short,
  submodulesLag,
  withSubmodules,
} from "./checkout.ts";
import { type Git, redacted, withLogin } from "./git.ts";

export interface Latest extends Clone {
  readonly rev: string;
  readonly branch?: string;
  readonly remote: string;
  readonly update_head: boolean;
  readonly force_checkout: boolean;
  readonly force_fetch: boolean;
  readonly force_reset: boolean | "remote-changes";
  readonly submodules: boolean;
  readonly mirror: boolean;
  readonly fetch_tags: boolean;
  readonly sync_tags: boolean;
  readonly depth?: number;
  readonly refspec_branch: string;
  readonly refspec_tag: string;
}

type Refs = ReadonlyMap<string, string>;
type Changes = Record<string, Data>;

const TAGS = "refs/tags/";

const tagsIn = (refs: Refs): string[] =>
  [...refs.keys()].filter((ref) => ref.startsWith(TAGS) && !ref.endsWith("^{}")).map((ref) => ref.slice(TAGS.length));

const some = <T>(items: T[]): T[] | undefined => (items.length ? items : undefined);

/** Salt's fields if there are any, so that their shape is kept. Otherwise what Salt does without a word. */
const reported = (usual: Changes, lesser: Changes): Changes => (toDict(usual).size ? usual : lesser);

async function remoteChanges(git: Git, args: Latest): Promise<Changes | undefined> {
  const old = await git.urlOf(args.remote);
  if (old === withLogin(args.name, args)) return undefined;
  const url = redacted(withLogin(args.name, args));
  return old === undefined ? { new: `${url} => ${args.remote}` } : { remote: { old: redacted(old), new: url } };
}

async function fetch(git: Git, args: Latest, refspecs: readonly string[]): Promise<void> {
  await git.run("fetch", ...(args.force_fetch ? ["--force"] : []), "--", args.remote, ...refspecs).catch((error) => {
    if (!(error instanceof UserError) || !error.message.includes("[rejected]")) throw error;
    throw new UserError(`${error.message}\nThe remote's history was rewritten. Set force_fetch: True to follow it.`);
  });
}

/** A branch follows `rev` if that is a branch, and nothing if it is a tag or a commit. */
async function trackingDiffers(git: Git, args: Latest, { kind }: Revision, branch?: string): Promise<boolean> {
  if (!branch || kind === "head") return false;
  const merge = await git.ask("config", "--local", "--get", `branch.${branch}.merge`);
  if (kind !== "branch") return merge !== undefined;
  const remote = await git.ask("config", "--local", "--get", `branch.${branch}.remote`);
  return merge !== `refs/heads/${args.rev}` || remote !== args.remote;
}

export async function track(git: Git, args: Latest, wanted: Revision): Promise<void> {
  const branch = await git.branch();
  if (!(await trackingDiffers(git, args, wanted, branch))) return;
  if (wanted.kind !== "branch") await git.run("branch", "--unset-upstream");
  else {
    // `--set-upstream-to` refuses a branch that a shallow clone was not made from.
    await git.run("config", `branch.${branch}.remote`, args.remote);
    await git.run("config", `branch.${branch}.merge`, `refs/heads/${args.rev}`);
  }
}

/** A shallow clone fetches the wanted revision alone: any other ref would bring its whole history. */
function refspecsFor(args: Latest, { kind }: Revision): string[] {
  const heads = (glob: string): string => `refs/heads/${glob}:refs/remotes/${args.remote}/${glob}`;
  const tags = (glob: string): string => `+${TAGS}${glob}:${TAGS}${glob}`;
  const own = { branch: [heads(args.rev)], tag: [tags(args.rev)], head: ["HEAD"], commit: [] }[kind];
  return args.depth ? own : [...own, heads(args.refspec_branch), ...(args.fetch_tags ? [tags(args.refspec_tag)] : [])];
}

function tagChanges(args: Latest, local: Refs, remote: Refs): { new_tags?: string[]; deleted_tags?: string[] } {
  const isNew = (tag: string): boolean => !local.has(TAGS + tag) && fnmatch(tag, args.refspec_tag);
  return {
    new_tags: args.fetch_tags && !args.depth ? some(tagsIn(remote).filter(isNew)) : undefined,
    deleted_tags: args.sync_tags ? some(tagsIn(local).filter((tag) => !remote.has(TAGS + tag))) : undefined,
  };
}

/** Whether going from one commit to another drops commits, which only `force_reset` allows. */
async function dropsCommits(git: Git, args: Latest, from: string | undefined, to: string): Promise<boolean> {
  if (!from || (await git.ask("merge-base", "--is-ancestor", from, to)) !== undefined) return false;
  if (args.force_reset) return true;
  const advice = args.branch || args.rev === "HEAD" ? "" : " To keep this branch, name another with `branch`.";
  throw new UserError(
    `Going from ${short(from)} to ${short(to)} is not a fast-forward, and would drop commits of ${args.target}. ` +
      `Set force_reset: True to allow it.${advice}`,
  );
}

interface Situation {
  readonly head?: string;
  readonly branch?: string;
  /** The branch to change to. */
  readonly switchTo?: string;
  /** Where the branch that is to move stands. */
  readonly base?: string;
  readonly isDirty: boolean;
  readonly moves: boolean;
  readonly discards: boolean;
}

async function survey(git: Git, args: Latest, wanted: Revision, local: Refs): Promise<Situation> {
  const [head, branch, isDirty] = await Promise.all([git.commitOf("HEAD"), git.branch(), git.isDirty()]);
  const switchTo = args.branch === branch ? undefined : args.branch;
  const base = switchTo ? local.get(`refs/heads/${switchTo}`) : head;
  const moves = switchTo !== undefined || (args.update_head && !head?.startsWith(wanted.sha));
  const discards = isDirty && (moves || (args.force_reset === true && args.update_head));
  return { head, branch, switchTo, base, isDirty, moves, discards };
}

async function guard(git: Git, args: Latest, wanted: Revision, { switchTo, discards }: Situation): Promise<void> {
  const flag = switchTo ? "force_checkout" : "force_reset";
  if (discards && !args[flag]) {
    throw new UserError(`${args.target} has uncommitted changes. Commit them, or set ${flag}: True to discard them.`);
  }
  if (switchTo && !args.force_checkout) await guardUnnamedCommits(git);
  const tagged = wanted.kind === "tag" && !args.force_reset ? await git.commitOf(TAGS + args.rev) : undefined;
  if (tagged && tagged !== wanted.sha) {
    throw new UserError(
      `The tag '${args.rev}' has moved from ${short(tagged)} to ${short(wanted.sha)}. Set force_reset: True to follow it.`,
    );
  }
}

async function move(git: Git, args: Latest, now: Situation, commit: string): Promise<void> {
  if (now.switchTo) {
    await git.run("checkout", args.force_checkout ? "--force" : "--no-overwrite-ignore", "-B", now.switchTo, commit);
  } else if (args.force_reset) await git.run("reset", "--hard", commit);
  // Unlike a reset, this refuses to overwrite a file that git does not track.
  else await git.run("merge", "--ff-only", "--no-overwrite-ignore", commit);
}

export async function planUpdate(git: Git, args: Latest, remote: Refs, wanted: Revision): Promise<Plan> {
  const local = await git.localRefs();
  const now = await survey(git, args, wanted, local);
  const { head, base, moves, discards } = now;
  await guard(git, args, wanted, now);
  const known = await git.commitOf(wanted.sha);
  const isForced = (moves && known !== undefined && (await dropsCommits(git, args, base, known))) || discards;
  const [url, tags] = [await remoteChanges(git, args), tagChanges(args, local, remote)];
  const ownRef = { branch: `refs/remotes/${args.remote}/${args.rev}`, tag: TAGS + args.rev, head: "", commit: "" };
  const isStale = !known || (ownRef[wanted.kind] !== "" && (await git.commitOf(ownRef[wanted.kind])) !== known);
  const lesser = {
    ...url,
    branch: now.switchTo && { old: now.branch ?? null, new: now.switchTo },
    tracking: (await trackingDiffers(git, args, wanted, now.switchTo ?? now.branch)) ? args.rev : undefined,
    submodules: args.submodules && (await submodulesLag(git)) ? "updated" : undefined,
  };
  const changesFor = (commit: string, forced: boolean): Changes => {
    const revision = moves && commit !== head ? { old: head ?? null, new: commit } : undefined;
    return reported({ new: url?.new, ...tags, revision, "forced update": forced || undefined }, lesser);
  };
  const describe = (commit: string): string =>
    moves || head === commit
      ? `${args.target} is at ${args.rev} (${short(commit)})${now.isDirty && !discards ? ", with uncommitted changes" : ""}`
      : `${args.target} stays at ${short(head)}, as update_head is False; ${args.rev} is at ${short(commit)}`;

  const predicted = changesFor(known ?? wanted.sha, isForced);
  const isIdle = !toDict(predicted).size;
  if (isIdle && known && !isStale) return unchanged(describe(known));
  const apply = async (): Promise<Report> => {
    if (url) await git.setRemote(args.remote, args.name);
    if (isStale || tags.new_tags) await fetch(git, args, refspecsFor(args, wanted));
    const commit = await requireCommit(git, wanted.sha);
    const drops = moves && (await dropsCommits(git, args, base, commit));
    if (moves || discards) await move(git, args, now, commit);
    if (tags.deleted_tags) await git.run("tag", "--delete", "--", ...tags.deleted_tags);
    await track(git, args, wanted);
    return withSubmodules(git, args.submodules, {
      changes: changesFor(commit, drops || discards),
      comment: describe(commit),
    });
  };
  // A fetch that moves nothing is no change, and must not set off the states that watch this one.
  if (isIdle) return { kind: "deferred", apply, predict: () => ({ result: true, comment: describe(wanted.sha) }) };
  return change(predicted, apply, `${args.target} would be updated to ${args.rev} (${short(wanted.sha)})`);
}

export async function planBareUpdate(git: Git, args: Latest, remote: Refs): Promise<Plan> {
  const tags = args.fetch_tags ? [TAGS + args.refspec_tag] : [];
  const globs = args.mirror ? ["refs/*"] : [`refs/heads/${args.refspec_branch}`, ...tags];
  const [local, old, url] = await Promise.all([git.localRefs(), git.commitOf("HEAD"), remoteChanges(git, args)]);
  const isWanted = (ref: string): boolean => !ref.endsWith("^{}") && globs.some((glob) => fnmatch(ref, glob));
  const refs = some([...remote.keys()].filter((ref) => isWanted(ref) && local.get(ref) !== remote.get(ref)));
  if (!refs && !url) return unchanged(`${args.target} is up to date`);
  const changesFor = (head?: string): Changes =>
    reported({ revision: head && head !== old ? { old: old ?? null, new: head } : undefined }, { ...url, refs });
  const apply = async (): Promise<Report> => {
    if (url) await git.setRemote(args.remote, args.name);
    await fetch(
      git,
      args,
      globs.map((glob) => `${args.mirror ? "+" : ""}${glob}:${glob}`),
    );
    return { changes: changesFor(await git.commitOf("HEAD")), comment: `${args.target} was fetched` };
  };
  return change(changesFor(remote.get(`refs/heads/${await git.branch()}`)), apply, `${args.target} would be fetched`);
}
