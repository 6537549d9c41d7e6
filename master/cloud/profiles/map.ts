// Salt's map files: which machines to make from each profile.
import path from "node:path";
import { type Place, UserError } from "../../../shared/errors.ts";
import { parseSaltUrl } from "../../../shared/files/url.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { readIfThere } from "../../../shared/host/atomic.ts";
import { expandGlob } from "../../../shared/host/glob.ts";
import { renderSls } from "../../../shared/render/pipeline.ts";
import type { Places } from "../../../shared/render/places.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, isDict, isList, type Value } from "../../../shared/values/value.ts";
import type { Described } from "./machine.ts";

function machinesOf(profile: string, written: Value, place?: Place): Described[] {
  return asList(written)
    .flatMap((item): [Value, Value][] => (isDict(item) ? [...item] : [[item, null]]))
    .map(([name, overrides]) => {
      if (name === null || isList(name))
        throw new UserError(`Each item under '${profile}' must be a machine's name.`, place);
      if (overrides !== null && typeof overrides !== "boolean" && !isDict(overrides))
        throw new UserError(`What is under '${str(name)}' must be 'setting: value' lines.`, place);
      return { name: str(name), profile, overrides: isDict(overrides) ? overrides : new Map(), place };
    });
}

export function mappedIn(data: Value, places?: Places): Described[] {
  if (!isDict(data)) throw new UserError("A map must hold profiles' names, each with its machines under it.");
  return [...data].flatMap(([profile, written]) => machinesOf(str(profile), written, places?.of(data, profile)));
}

async function sourceOf({ files, saltenv }: Context, file: string): Promise<Uint8Array> {
  const served = parseSaltUrl(file);
  const source = served ? await files.read(served.path, served.saltenv ?? saltenv) : readIfThere(file);
  if (!source) throw new UserError(`There is no map file ${file}.`);
  return source;
}

function included(pattern: string, from: string): string[] {
  if (pattern.startsWith("salt://")) return [pattern];
  if (from.startsWith("salt://") && !path.isAbsolute(pattern))
    return [`salt://${path.join(path.dirname(from.slice("salt://".length)), pattern)}`];
  const whole = path.resolve(path.dirname(from), pattern);
  return /[*?[]/.test(pattern) ? expandGlob(whole) : [whole];
}

/** Renders a map, and those that it includes. `file` is absolute, or a `salt://` address. */
export async function readMap(context: Context, file: string, seen = new Set<string>()): Promise<Described[]> {
  if (seen.has(file)) return [];
  seen.add(file);
  const { data, places } = await renderSls(context, { source: await sourceOf(context, file), path: file });
  if (!isDict(data)) throw new UserError("A map must hold profiles' names, each with its machines under it.", { file });
  const more = asList(data.get("include")).flatMap((pattern) => included(str(pattern), file));
  data.delete("include");
  const all = mappedIn(data, places);
  for (const one of more) all.push(...(await readMap(context, one, seen)));
  return all;
}
