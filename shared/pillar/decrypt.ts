import { UserError } from "../errors.ts";
import type { Context } from "../functions/context.ts";
import { decryptData } from "../render/pipeline.ts";
import { lookup } from "../values/path.ts";
import { str } from "../values/repr.ts";
import { clone, type Dict, isDict, isList, type Value } from "../values/value.ts";
import type { Compilation } from "./compilation.ts";
import { pillarOptions } from "./pillar.options.ts";

async function decrypted(context: Context, renderer: string, data: Value, name: string): Promise<Value> {
  if (!pillarOptions.read(context.config).decrypt_pillar_renderers.includes(renderer)) {
    throw new UserError(`The renderer '${renderer}' is not listed in the option decrypt_pillar_renderers.`);
  }
  return decryptData(context, renderer, clone(data), name);
}

/** On a command line, the line breaks of a PGP message are written as `\n`. */
function withLineBreaks(value: Value): Value {
  if (isDict(value)) return new Map([...value].map(([key, item]) => [key, withLineBreaks(item)]));
  if (isList(value)) return value.map(withLineBreaks);
  return typeof value === "string" && value.includes("-----BEGIN PGP") ? value.replaceAll("\\n", "\n") : value;
}

/** A command's `pillar=`, decrypted with its `pillar_enc=` if it has one. */
export async function decryptOverride(context: Context, override?: Dict, renderer?: string): Promise<Dict | undefined> {
  return override && renderer
    ? ((await decrypted(context, renderer, withLineBreaks(override), "pillar=")) as Dict)
    : override;
}

/** Decrypts the paths of the option `decrypt_pillar`, in place. */
export async function decryptPaths(compilation: Compilation, pillar: Dict): Promise<void> {
  const { decrypt_pillar, decrypt_pillar_default, decrypt_pillar_delimiter } = compilation.options;
  const entries = decrypt_pillar.flatMap((entry): [Value, Value][] => (isDict(entry) ? [...entry] : [[entry, null]]));
  for (const [written, renderer] of entries) {
    const path = str(written);
    const steps = path.split(decrypt_pillar_delimiter);
    const [holder, key] = [lookup(pillar, steps.slice(0, -1)), steps.at(-1) ?? ""];
    const value = isDict(holder) ? (holder.get(key) ?? null) : null;
    if (value === null || !isDict(holder)) continue;
    await compilation.attempt(`Decrypting the pillar key '${path}' failed.`, async () =>
      holder.set(key, await decrypted(compilation.context, str(renderer ?? decrypt_pillar_default), value, path)),
    );
  }
}
