import type { Config } from "../config/config.ts";
import { optionsDict } from "../config/options-dict.ts";
import { ANY_ENVIRONMENT } from "../files/roots.ts";
import type { Context, PillarRequest } from "../functions/context.ts";
import { str } from "../values/repr.ts";
import { clone, type Dict, isDict, isList, markAllOrdered, type Value } from "../values/value.ts";
import { Compilation } from "./compilation.ts";
import { decryptPaths } from "./decrypt.ts";
import { addExternal } from "./external/table.ts";
import { completeRequest } from "./request.ts";
import { pillarRootsClient } from "./roots.ts";
import { compileTree, type Tree } from "./tree.ts";

export function rootsTree({ context, options, request: { saltenv, pillarenv } }: Compilation): Tree {
  const files = pillarRootsClient(context.config);
  if (pillarenv) return { files, tops: [pillarenv], only: pillarenv };
  const own = saltenv ?? "base";
  if (options.pillar_source_merging_strategy === "none") return { files, tops: [own] };
  const names = [...options.pillar_roots.keys()].map((name) => (name === ANY_ENVIRONMENT ? own : name));
  return { files, tops: [...new Set(["base", ...names])] };
}

const SECRET_NAME =
  /passw|passphrase|secret|token|api_?key|(^|\.)(pass|sk|hook|webhook)$|^(grains|ext_pillar|gitfs_remotes|external_auth)$/i;

function withoutSecrets(value: Value): Value {
  if (isList(value)) return value.map(withoutSecrets);
  if (!isDict(value)) return value;
  return new Map(
    [...value].flatMap(([key, item]) => (SECRET_NAME.test(str(key)) ? [] : [[key, withoutSecrets(item)]])),
  );
}

function publicOptions(config: Config): Value {
  const isSecret = (name: Value): boolean => config.groups?.some(({ table }) => table[str(name)]?.secret) ?? false;
  return withoutSecrets(new Map([...optionsDict(config)].filter(([name]) => !isSecret(name))));
}

async function gather(compilation: Compilation, override: Dict): Promise<Dict> {
  const fromRoots = async (): Promise<Dict> => {
    const tree = await compileTree(compilation, rootsTree(compilation), clone(override));
    for (const value of tree.values()) markAllOrdered(value);
    return tree;
  };
  if (!compilation.options.ext_pillar_first) return addExternal(compilation, await fromRoots());
  const external = await addExternal(compilation, clone(override));
  compilation.visible = compilation.lay(clone(external), override);
  return compilation.lay(external, await fromRoots());
}

/**
 * The pillar of the minion whose id is `context.config.id` and whose grains are `context.grains`. A source that fails
 * adds a line to `_errors`, and the others are still read. `context.pillar` is not used.
 */
export async function compilePillar(context: Context, request: PillarRequest = {}): Promise<Dict> {
  const compilation = new Compilation(context, completeRequest(context.config, request));
  const override = request.override ?? new Map();
  const gathered = await gather(compilation, override);
  if (compilation.options.pillar_opts) gathered.set("master", publicOptions(context.config));
  const pillar = compilation.lay(gathered, override);
  await decryptPaths(compilation, pillar);
  if (compilation.errors.size) pillar.set("_errors", [...compilation.errors]);
  return pillar;
}
