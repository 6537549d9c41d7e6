// Kernel modules: those loaded, and those listed to be loaded at boot.
import os from "node:os";
import path from "node:path";
import type { Context } from "../../../shared/functions/context.ts";
import { rowsOf, toolOutput, wordsOf } from "../../../shared/functions/tool.ts";
import { readLines, writeLines } from "../file/lines.ts";
import { isFolder, walk } from "../file/paths.ts";

export const STAND_INS = "Tested against stand-ins for `lsmod`, `modprobe` and `rmmod`.";

/** A module's name without its parameters. To the kernel, `-` and `_` are the same. */
export const nameOf = (written: string): string => (wordsOf(written)[0] ?? "").replaceAll("-", "_");

const folder = (): string => `/lib/modules/${os.release()}`;

const namesOfFiles = (files: readonly string[]): string[] =>
  files.flatMap((file) => /^(.+)\.ko(\.\w+)?$/.exec(path.basename(file))?.[1] ?? []).map(nameOf);

export const builtIn = (): string[] => namesOfFiles(readLines(`${folder()}/modules.builtin`));

export function availableModules(): string[] {
  const files = isFolder(folder()) ? [...walk(folder())].map(({ file }) => file) : [];
  return [...new Set([...builtIn(), ...namesOfFiles(files)])].sort();
}

export type Loaded = { size: string; module: string; depcount: string; deps: string[] };

export async function loadedModules(context: Context): Promise<Loaded[]> {
  const rows = rowsOf(await toolOutput(context, ["lsmod"])).slice(1);
  return rows.map(([module = "", size = "", depcount = "", deps]) => ({
    size,
    module,
    depcount,
    deps: deps?.split(",") ?? [],
  }));
}

export const loadedNames = async (context: Context): Promise<string[]> =>
  (await loadedModules(context)).map(({ module }) => module).sort();

const bootFile = ({ grains }: Context): string =>
  grains.has("systemd") ? "/etc/modules-load.d/salt_managed.conf" : "/etc/modules";

export const listedNames = (context: Context): string[] =>
  [...new Set(readLines(bootFile(context)).map(nameOf))].filter((name) => /^\w/.test(name)).sort();

/** Gives the modules that it loaded or listed, those that this one needs among them. */
export async function loadModule(context: Context, written: string, persist: boolean): Promise<string[]> {
  const before = await loadedNames(context);
  await toolOutput(context, ["modprobe", ...wordsOf(written)]);
  const changed = new Set((await loadedNames(context)).filter((name) => !before.includes(name)));
  if (persist && !listedNames(context).includes(nameOf(written))) {
    const lines = readLines(bootFile(context));
    const commented = lines.findIndex((line) => line.replace(/^#\s*/, "").trim() === written);
    writeLines(bootFile(context), commented < 0 ? [...lines, written] : lines.with(commented, written), {
      folders: {},
    });
    changed.add(nameOf(written));
  }
  return [...changed].sort();
}

/** Gives the modules that it unloaded or struck from the list. */
export async function removeModule(
  context: Context,
  written: string,
  how: { persist: boolean; comment: boolean },
): Promise<string[]> {
  const name = nameOf(written);
  const isLoaded = (await loadedNames(context)).includes(name);
  if (isLoaded) await toolOutput(context, ["rmmod", name]);
  const strike = (line: string): string[] => (nameOf(line) !== name ? [line] : how.comment ? [`#${line}`] : []);
  const wasListed = how.persist && writeLines(bootFile(context), readLines(bootFile(context)).flatMap(strike));
  return isLoaded || wasListed ? [name] : [];
}
