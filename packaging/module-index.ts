// Modules are found by file name, so that a new one touches only its own folder.
import fs from "node:fs";
import path from "node:path";
import { dashboardModule } from "./dashboard.ts";

/** For each program: the folders it searches, and the kinds of `NAME.KIND.ts` file that it loads on demand. */
const PROGRAMS = {
  minion: { folders: ["shared", "minion"], kinds: ["functions", "states"] },
  master: { folders: ["master"], kinds: ["runners", "wheels", "control", "tasks", "asks", "states"] },
};

function filesOfKind(folders: string[], kind: string): string[] {
  return folders
    .flatMap((folder) => fs.readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`))
    .filter((file) => file.endsWith(`.${kind}.ts`))
    .sort();
}

function loaders(folders: string[], kind: string): string {
  const files = byModule(filesOfKind(folders, kind), kind);
  const rows = [...files].map(([name, found]) => {
    return `  "${name}": [${found.map((file) => `() => import("../${file}")`).join(", ")}],\n`;
  });
  return `export const ${kind}: ModuleIndex = {\n${rows.join("")}};\n`;
}

/** `pkg.functions.ts` and `pkg.holds.functions.ts` both belong to the module `pkg`. */
function byModule(files: string[], kind: string): Map<string, string[]> {
  const modules = new Map<string, string[]>();
  for (const file of files) {
    const [name = ""] = path.basename(file, `.${kind}.ts`).split(".");
    modules.set(name, [...(modules.get(name) ?? []), file]);
  }
  return modules;
}

function writeIfChanged(file: string, text: string): void {
  if (!fs.existsSync(file) || fs.readFileSync(file, "utf8") !== text) fs.writeFileSync(file, text);
}

/** Our Python files as text, by module name, so that a single file carries them too. */
function pythonSources(folder: string): string {
  const files = fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".py"));
  const moduleOf = (file: string): string => file.replace(/(\/__init__)?\.py$/, "").replaceAll("/", ".");
  const sources = files.sort().map((file) => [moduleOf(file), fs.readFileSync(`${folder}/${file}`, "utf8")]);
  return `export const SOURCES: Record<string, string> = ${JSON.stringify(Object.fromEntries(sources))};\n`;
}

export function writeModuleIndexes(): void {
  const type = 'import type { ModuleIndex } from "../shared/functions/registry.ts";\n';
  // An index of their own, because states look them up, and so must not be in the same one.
  writeIfChanged("master/drivers.generated.ts", type + loaders(["master"], "drivers"));
  writeIfChanged("shared/python/sources.generated.ts", pythonSources("shared/python/lib"));
  writeIfChanged("master/web/assets.generated.ts", dashboardModule());
  for (const [program, { folders, kinds }] of Object.entries(PROGRAMS)) {
    writeIfChanged(`${program}/modules.generated.ts`, type + kinds.map((kind) => loaders(folders, kind)).join(""));

    const options = filesOfKind(folders, "options");
    const imports = options.map((file, i) => `import * as m${i} from "../${file}";\n`).join("");
    const list = options.map((_, i) => `...Object.values(m${i})`).join(", ");
    const head = 'import { OptionGroup } from "../shared/config/config.ts";\n';
    const groups = `export const optionGroups = ([${list}] as unknown[]).filter((one) => one instanceof OptionGroup);\n`;
    writeIfChanged(`${program}/options.generated.ts`, head + imports + groups);
  }
}

export const main = writeModuleIndexes;
