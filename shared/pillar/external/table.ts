import { str } from "../../values/repr.ts";
import type { Dict, Value } from "../../values/value.ts";
import type { Compilation } from "../compilation.ts";
import { customSource } from "./custom.ts";

type Source = (compilation: Compilation, entry: Value, kind: string) => Promise<Dict>;

const command = async (): Promise<Source> => (await import("./command.ts")).fromCommand;

const SOURCES = new Map<string, () => Promise<Source>>([
  ["cmd_yaml", command],
  ["cmd_json", command],
  ["file_tree", async () => (await import("./file-tree.ts")).fromFileTree],
  ["git", async () => (await import("./git.ts")).fromGit],
]);

/** Lays each source of the option `ext_pillar` on `base`, which is used up. */
export async function addExternal(compilation: Compilation, base: Dict): Promise<Dict> {
  const { ext_pillar, exclude_ext_pillar } = compilation.options;
  let pillar = base;
  for (const [key, entry] of ext_pillar.flatMap((item) => [...item])) {
    const kind = str(key);
    if (exclude_ext_pillar.includes(kind)) continue;
    const custom = await customSource(compilation, kind);
    const source: Source | undefined = custom ? () => custom(entry, pillar) : await SOURCES.get(kind)?.();
    if (!source) {
      compilation.report(
        `The ext_pillar '${kind}' is not supported. There are ${[...SOURCES.keys()].join(", ")}. A custom one needs saltutil.sync_pillar first.`,
      );
      continue;
    }
    const data = await compilation.attempt(`The ext_pillar '${kind}' failed.`, () => source(compilation, entry, kind));
    if (data) pillar = compilation.lay(pillar, data);
  }
  return pillar;
}
