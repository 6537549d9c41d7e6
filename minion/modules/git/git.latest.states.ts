import { either, flag, integer, oneOf, optional, text } from "../../../shared/functions/args.ts";
import { change, defineState, failed, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { checkoutArguments, refName, source } from "./arguments.ts";
import {
  cloneChanges,
  cloneInto,
  isOccupied,
  isRepository,
  type Revision,
  requireCommit,
  revisionAmong,
  whenReady,
  withSubmodules,
} from "./checkout.ts";
import { Git, redacted } from "./git.ts";
import { type Latest, planBareUpdate, planUpdate, track } from "./latest.ts";

function planClone(git: Git, args: Latest, isBare: boolean, wanted?: Revision): Plan {
  const changes = cloneChanges(args, isOccupied(args.target, args.force_clone, "force_clone"));
  const flags = [
    ...(isBare ? [args.mirror ? "--mirror" : "--bare"] : []),
    ...(args.remote === "origin" ? [] : ["--origin", args.remote]),
    ...(args.depth ? [`--depth=${args.depth}`, ...(args.rev === "HEAD" ? [] : ["--branch", args.rev])] : []),
  ];
  const apply = async (): Promise<Report> => {
    const head = await cloneInto(git, args, flags, async (clone) => {
      if (!wanted) return clone.commitOf("HEAD");
      const commit = await requireCommit(clone, wanted.sha);
      await clone.run(...(args.branch ? ["checkout", "-B", args.branch] : ["reset", "--hard"]), commit);
      await track(clone, args, wanted);
      return commit;
    });
    const done = { ...changes, revision: head && { old: null, new: head } };
    return withSubmodules(git, args.submodules && wanted !== undefined, {
      changes: done,
      comment: `${redacted(args.name)} was cloned to ${args.target}`,
    });
  };
  return change(changes, apply, `${redacted(args.name)} would be cloned to ${args.target}`);
}

async function planLatest(git: Git, args: Latest, isBare: boolean): Promise<Plan> {
  const refs = await git.in(undefined).remoteRefs(args.name);
  const wanted = isBare ? undefined : revisionAmong(refs, args.rev);
  if (args.depth && wanted?.kind === "commit") return failed("With depth, rev must be a branch or a tag.");
  if (!isBare && !wanted && refs.size) return failed("The remote's HEAD leads to no branch. Name one with rev.");
  if (!isRepository(args.target, isBare)) return planClone(git, args, isBare, wanted);
  if (isBare) return planBareUpdate(git, args, refs);
  if (wanted) return planUpdate(git, args, refs, wanted);
  if (await git.commitOf("HEAD")) return failed(`The remote repository is empty, and ${args.target} is not.`);
  return unchanged(`${args.target} is empty, as the remote repository is`);
}

export const latest = defineState({
  summary: "Keep a clone at the newest commit of a branch, or at a tag or commit.",
  notes: "A dry run fetches nothing, so it cannot tell whether a commit that is not here yet is a fast-forward.",
  args: {
    ...source,
    rev: optional(refName("The remote's branch, tag or commit."), "HEAD"),
    branch: optional(refName("The local branch. Default: the one that is checked out.")),
    update_head: optional(flag("Move the checkout. With False, it only fetches."), true),
    force_fetch: optional(flag("Fetch a branch whose history was rewritten."), false),
    force_reset: optional(
      either(
        flag("Discard local commits and changes. With `remote-changes`, only when there is another commit to go to."),
        oneOf(["remote-changes"]),
      ),
      false,
    ),
    bare: optional(flag("Keep a repository with no work tree."), false),
    mirror: optional(flag("Keep a bare copy of every ref."), false),
    fetch_tags: optional(flag("Fetch every tag."), true),
    sync_tags: optional(flag("Delete the local tags that the remote lacks."), true),
    depth: optional(integer("Clone only so many commits.")),
    refspec_branch: optional(text("A glob of the branches to fetch."), "*"),
    refspec_tag: optional(text("A glob of the tags to fetch."), "*"),
    ...checkoutArguments,
  },
  plan(args, context) {
    const isBare = args.bare || args.mirror;
    if (isBare && args.rev !== "HEAD")
      return failed("A bare repository or a mirror has no checkout, so it takes no rev.");
    const git = new Git(context, args.target, args);
    return whenReady(args, [args.name], cloneChanges(args), () => planLatest(git, args, isBare));
  },
});
