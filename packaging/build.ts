// Leaves every command in dist/bin.
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { writeModuleIndexes } from "./module-index.ts";
import { pack } from "./pack.ts";

export const COMMANDS = {
  master: ["master", "salt", "salt-master", "salt-key", "salt-run", "salt-cp", "salt-api"],
  minion: ["minion", "salt-minion", "salt-call"],
};

/** A running daemon keeps its pack open, so a file is replaced and never written over. */
function replace(file: string, content: string | Uint8Array, mode = 0o644): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(`${file}.new`, content, { mode });
  fs.renameSync(`${file}.new`, file);
}

async function launcher(program: string, command: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: ["packaging/launcher.ts"],
    bundle: true,
    platform: "node",
    format: "cjs",
    write: false,
    banner: { js: "#!/usr/bin/env node" },
    define: { PROGRAM: JSON.stringify(program), COMMAND: JSON.stringify(command) },
  });
  return outputFiles.map((file) => file.text).join("");
}

export async function main(): Promise<void> {
  writeModuleIndexes();
  replace("dist/package.json", '{ "type": "commonjs" }\n');
  for (const [program, commands] of Object.entries(COMMANDS)) {
    replace(`dist/lib/${program}.pack`, await pack(program));
    for (const command of commands) replace(`dist/bin/${command}`, await launcher(program, command), 0o755);
  }
}
