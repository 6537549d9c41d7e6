// `clean: True`: what lies in a folder that neither the state nor the file states it requires account for.
import path from "node:path";
import { tryBind } from "../../../shared/functions/bind.ts";
import type { StateContext } from "../../../shared/functions/state.ts";
import { str } from "../../../shared/values/repr.ts";
import { isFolder, matchesAny, walk } from "./paths.ts";
import { servedTree, treeArguments } from "./served-tree.ts";

async function keptByRequired(folder: string, context: StateContext): Promise<string[]> {
  const kept: string[] = [];
  for (const { function: kind, written } of context.state.required?.() ?? []) {
    const name = path.resolve(str(written.get("name") ?? ""));
    if (!kind.startsWith("file.") || !`${name}/`.startsWith(`${folder}/`)) continue;
    kept.push(name);
    if (kind === "file.recurse") {
      const { files, links, folders } = await servedTree(tryBind({ args: treeArguments }, [], written).bound, context);
      kept.push(...files.keys(), ...links.keys(), ...folders);
    } else if (isFolder(name)) for (const { file } of walk(name)) kept.push(file);
  }
  return kept;
}

/** Parents first. A folder that holds something kept is kept. */
export async function strangersIn(
  name: string,
  own: Iterable<string>,
  excluded: readonly string[],
  context: StateContext,
): Promise<string[]> {
  const folder = path.resolve(name);
  if (!isFolder(folder)) return [];
  const all = Array.from(walk(folder), ({ file }) => file);
  const spared = all.filter((file) => matchesAny(path.relative(folder, file), excluded));
  const kept = new Set<string>();
  for (const file of [...own, ...spared, ...(await keptByRequired(folder, context))]) {
    for (let up = path.resolve(file); !kept.has(up); up = path.dirname(up)) kept.add(up);
  }
  return all.filter((file) => !kept.has(file));
}

/** Those whose folder stays: removing them removes the rest. */
export function outermost(strangers: readonly string[]): string[] {
  const all = new Set(strangers);
  return strangers.filter((file) => !all.has(path.dirname(file)));
}
