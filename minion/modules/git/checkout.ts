// The steps that the states which keep a clone have in common.
import fs from "node:fs";
import path from "node:path";
import { messageOf, UserError } from "../../../shared/errors.ts";
import { change, type Plan, type Report } from "../../../shared/functions/state.ts";
import { uidOf } from "../../../shared/host/accounts.ts";
import { which } from "../../../shared/host/exec.ts";
import type { Data } from "../../../shared/values/value.ts";
import { expandHome, isFolder, remove, statOf } from "../file/paths.ts";
import { type Git, type GitOptions, redacted, withLogin } from "./git.ts";

export interface Clone extends GitOptions {
  readonly name: string;
  readonly target: string;
  readonly force_clone?: boolean;
}

export interface Revision {
  /** In lower case. A `commit` may be abbreviated. */
  readonly sha: string;
  readonly kind: "head" | "branch" | "tag" | "commit";
}

export const isHash = (rev: string): boolean => /^[\da-f]{4,64}$/i.test(rev);

export const short = (sha: string | undefined): string => sha?.slice(0, 7) ?? "nothing";

/** What `rev` means among a remote's refs. Undefined for the HEAD of an empty repository. */
export function revisionAmong(refs: ReadonlyMap<string, string>, rev: string): Revision | undefined {
  const places = [
    ["head", rev === "HEAD" ? "HEAD" : ""],
    ["branch", `refs/heads/${rev}`],
    ["tag", `refs/tags/${rev}^{}`],
    ["tag", `refs/tags/${rev}`],
  ] as const;
  for (const [kind, ref] of places) {
    const sha = refs.get(ref);
    if (sha) return { sha, kind };
  }
  if (isHash(rev)) return { sha: rev.toLowerCase(), kind: "commit" };
  if (rev === "HEAD") return undefined;
  throw new UserError(`The remote repository has no branch or tag '${rev}'.`);
}

export async function requireCommit(git: Git, revision: string): Promise<string> {
  const commit = await git.commitOf(revision);
  if (!commit) throw new UserError(`'${revision}' is not among the commits that were fetched.`);
  return commit;
}

export const isRepository = (folder: string, bare = false): boolean =>
  (bare ? ["HEAD", "refs"] : [".git"]).every((name) => statOf(path.join(folder, name)) !== undefined);

/** Whether a folder that is to become a repository holds anything. Unless `force` allows that, it is refused. */
export function isOccupied(folder: string, force: boolean | undefined, flag?: string): boolean {
  if (!statOf(folder)) return false;
  if (!isFolder(folder)) throw new UserError(`${folder} is there, and is not a folder.`);
  if (!fs.readdirSync(folder).length) return false;
  if (force) return true;
  const advice = flag ? `Set ${flag}: True to replace what it holds.` : "Empty it, or choose another target.";
  throw new UserError(`${folder} is not empty, and is not such a repository. ${advice}`);
}

export function empty(folder: string, keep?: string): void {
  if (fs.realpathSync(folder) === "/") throw new UserError("Refusing to empty /.");
  for (const name of fs.readdirSync(folder)) if (name !== keep) remove(path.join(folder, name));
}

export const cloneChanges = ({ name, target }: Clone, isForced = false): Record<string, Data> => ({
  new: `${redacted(name)} => ${target}`,
  "forced clone": isForced || undefined,
});

/** Clones, and lets `settle` choose the revision. What the folder held goes only when both have worked. */
export async function cloneInto<T>(
  git: Git,
  wanted: Clone,
  flags: readonly string[],
  settle: (clone: Git) => Promise<T>,
): Promise<T> {
  const { name, target } = wanted;
  const existed = isFolder(target);
  const place = existed ? path.join(target, `.saltern-${crypto.randomUUID()}`) : target;
  await git.in(undefined).run("clone", "--quiet", ...flags, "--", withLogin(name, wanted), place);
  const settled = await settle(git.in(place)).catch((error) => {
    remove(place);
    throw error;
  });
  if (existed) {
    if (wanted.force_clone) empty(target, path.basename(place));
    for (const entry of fs.readdirSync(place)) fs.renameSync(path.join(place, entry), path.join(target, entry));
    fs.rmdirSync(place);
  }
  return settled;
}

export const submodulesLag = async (git: Git): Promise<boolean> =>
  /^[-+U]/m.test(await git.run("submodule", "status", "--recursive"));

/** The last step of an apply. If it fails, what was changed before it is still reported. */
export async function withSubmodules(git: Git, isWanted: boolean, done: Report): Promise<Report> {
  try {
    if (isWanted) await git.run("submodule", "update", "--init", "--recursive");
    return done;
  } catch (error) {
    return { ...done, result: false, comment: `${done.comment}, but ${messageOf(error)}` };
  }
}

/** Refuses to leave a detached HEAD whose commits nothing else leads to. */
export async function guardUnnamedCommits(git: Git): Promise<void> {
  if ((await git.branch()) || (await git.run("for-each-ref", "--count=1", "--contains=HEAD"))) return;
  throw new UserError(
    `${git.folder} has commits that are on no branch. Put them on one, or set force_checkout: True to leave them.`,
  );
}

/** git, the user, a key or a local repository may be the work of an earlier state: then all is left to the apply. */
export function whenReady(
  { user, identity = [] }: GitOptions,
  paths: readonly (string | undefined)[],
  predicted: Data,
  plan: () => Promise<Plan>,
): Plan | Promise<Plan> {
  const isAbsent = (file?: string): boolean => file?.startsWith("/") === true && !fs.existsSync(file);
  const lacksKey = identity.length > 0 && identity.map(expandHome).every(isAbsent);
  const lacksUser = user !== undefined && uidOf(user) === undefined;
  const lacking = paths.find(isAbsent) ?? (lacksKey ? identity[0] : lacksUser ? `The user ${user}` : undefined);
  if (!lacking && which("git")) return plan();
  return change(
    predicted,
    async (context) => {
      const { changes = {}, comment, ...real } = await plan();
      return {
        changes,
        comment,
        ...("apply" in real ? await real.apply(context) : { result: real.kind !== "failed" }),
      };
    },
    `${lacking ?? "git"} is not there yet, so what would change is not known`,
  );
}
