// `git`: each remote is a pillar tree with a top file of its own.
import { UserError } from "../../errors.ts";
import { type Root, serveFolders } from "../../files/folders.ts";
import { gitPillarOptions } from "../../files/git/git.options.ts";
import { Mirror } from "../../files/git/mirror.ts";
import { type PillarRemote, pillarRemotes } from "../../files/git/remotes.ts";
import { ANY_ENVIRONMENT } from "../../files/roots.ts";
import { withoutCredentials } from "../../files/url.ts";
import type { PillarRequest } from "../../functions/context.ts";
import type { Dict, Value } from "../../values/value.ts";
import type { Compilation } from "../compilation.ts";
import { compileTree } from "../tree.ts";

interface Placement {
  readonly ref: string;
  readonly saltenv: string;
}

function placementOf({ branch, base, env, all_saltenvs }: PillarRemote, request: PillarRequest): Placement {
  if (branch !== ANY_ENVIRONMENT) return { ref: branch, saltenv: env ?? (branch === base ? "base" : branch) };
  const wanted = request.pillarenv ?? request.saltenv ?? "base";
  return { ref: all_saltenvs ?? (wanted === "base" ? base : wanted), saltenv: env ?? wanted };
}

async function checkOut({ context }: Compilation, remote: PillarRemote, ref: string): Promise<Root | undefined> {
  const mirror = new Mirror(context.config, remote, context.log);
  const find = (name: string): Promise<string | undefined> => mirror.commit(name, ["branch", "tag"]);
  const commit = (await find(ref)) ?? (remote.fallback && (await find(remote.fallback)));
  if (commit) return mirror.root(commit, remote.root, remote.mountpoint);
  // A repository that follows the environment need not have a branch for each.
  if (remote.branch === ANY_ENVIRONMENT) return undefined;
  throw new UserError(`${withoutCredentials(remote.url)} has no branch or tag '${ref}'.`);
}

export async function fromGit(compilation: Compilation, entry: Value): Promise<Dict> {
  const { context, request } = compilation;
  const checkouts: { readonly saltenv: string; readonly root: Root }[] = [];
  for (const remote of pillarRemotes(context.config, entry)) {
    const { ref, saltenv } = placementOf(remote, request);
    const root = (request.pillarenv ?? saltenv) === saltenv ? await checkOut(compilation, remote, ref) : undefined;
    if (root) checkouts.push({ saltenv, root });
  }

  const { git_pillar_includes } = gitPillarOptions.read(context.config);
  let pillar: Dict = new Map();
  for (const { saltenv, root } of checkouts.filter((checkout) => !checkout.root.mountpoint)) {
    const siblings = checkouts.filter(
      (other) => git_pillar_includes && other.saltenv === saltenv && other.root !== root,
    );
    const roots = [root, ...siblings.map((other) => other.root)];
    const files = serveFolders([
      { environments: async () => [saltenv], roots: async (name) => (name === saltenv ? roots : []) },
    ]);
    pillar = await compileTree(compilation, { files, tops: [saltenv], only: saltenv }, pillar);
  }
  return pillar;
}
