// Rules for files that the file server does not have.

import { parseSaltUrl } from "../../../shared/files/url.ts";
import { readAs, words } from "../../../shared/functions/args.ts";
import { assign } from "../../../shared/functions/bind.ts";
import { about, type Node } from "../../../shared/state/graph.ts";
import { hasSlots } from "../../../shared/state/slots.ts";
import { expandSls, findSls, listSls } from "../../../shared/state/sls-names.ts";
import { orchestrate, orchestrations } from "../../../shared/steps/orchestrations.ts";
import { didYouMean } from "../../../shared/values/nearest.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, type Dict, isDict, truthy, type Value } from "../../../shared/values/value.ts";
import { mappingAt, readableCalls } from "../calls.ts";
import type { CheckContext, Subject } from "../subject.ts";

interface Wanted {
  /** The state's argument that names them. */
  readonly argument: string;
  readonly names: Value | undefined;
  /** Without one, a minion looks in its own environment, which may be any. */
  readonly saltenv: Value | undefined;
}

function appliedBy({ low, state }: Node): Wanted[] {
  const wanted = (argument: string, written: Dict): Wanted[] => {
    if (truthy(written.get("highstate")) || truthy(written.get("top"))) return [];
    return [{ argument, names: written.get("sls"), saltenv: written.get("saltenv") ?? low.get("saltenv") }];
  };
  if (state.function === "salt.state") return wanted("sls", low);
  if (state.function !== "salt.rollout") return [];
  const rollback = low.get("rollback") ?? null;
  return [
    ...wanted("sls", low),
    ...wanted("check", mappingAt(low, "check")),
    ...wanted("rollback", isDict(rollback) ? rollback : new Map([["sls", rollback]])),
  ];
}

async function orchestratedBy(node: Node, context: CheckContext): Promise<Wanted[]> {
  return (await readableCalls(node, context))
    .filter(({ kind, call }) => kind === "runners" && orchestrations.get(call.function) === orchestrate)
    .map(({ call, argument }) => {
      const given = assign(orchestrate, call.args, call.kwargs);
      const saltenv = given.get("saltenv") ?? node.low.get("saltenv") ?? node.low.get("__env__");
      return { argument: node.low.has("mods") ? "mods" : argument, names: given.get("mods"), saltenv };
    });
}

async function describeMissing(
  { files, saltenv: own }: CheckContext,
  { names = null, saltenv }: Wanted,
): Promise<string[]> {
  if (hasSlots(names) || hasSlots(saltenv ?? null)) return [];
  const places = saltenv ? [str(saltenv)] : [...new Set([own, ...(await files.environments())])];
  const found: string[] = [];
  for (const name of readAs(words(), names) ?? []) {
    const isIn = async (place: string): Promise<string | undefined> =>
      findSls(files, (await expandSls(files, name, place))[0] ?? name, place);
    if ((await Promise.all(places.map(isIn))).some(Boolean)) continue;
    const known = (await Promise.all(places.map((place) => listSls(files, place)))).flat();
    const where = saltenv ? ` in the environment '${str(saltenv)}'` : "";
    found.push(`There is no SLS '${name}'${where}.${didYouMean(name, known)}`);
  }
  return found;
}

export async function missingSls(node: Node, { context }: Subject): Promise<string[]> {
  const found: string[] = [];
  for (const wanted of [...appliedBy(node), ...(await orchestratedBy(node, context))]) {
    for (const why of await describeMissing(context, wanted)) found.push(about(node.low, wanted.argument, why));
  }
  return found;
}

/** One of several sources is enough, and only `salt://` ones can be looked for. */
export async function missingSources({ low }: Node, { context }: Subject): Promise<string[]> {
  const { files } = context;
  const own = str(low.get("saltenv") ?? low.get("__env__") ?? context.saltenv);
  const urls = asList(low.get("source")).map((one) => (typeof one === "string" ? parseSaltUrl(one) : undefined));
  for (const url of urls) {
    if (!url || (await files.stat(url.path, url.saltenv ?? own))) return [];
    const { files: below, directories } = await files.list(url.saltenv ?? own, url.path);
    if (below.length || directories.length) return [];
  }
  const last = urls.at(-1);
  if (!last) return [];
  const guess = didYouMean(last.path, (await files.list(last.saltenv ?? own)).files);
  return [about(low, "source", `The file server has no '${last.path}'.${guess || " Add it, or correct the source."}`)];
}
