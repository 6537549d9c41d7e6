// Leaves every command in dist/bin.
import fs from "node:fs";
import path from "node:path";
import { writeModuleIndexes } from "./module-index.ts";
import { bundle, chunksOf, type Entry, pack } from "./pack.ts";

export const COMMANDS = {
  master: ["master", "salt", "salt-master", "salt-key", "salt-run", "salt-cp", "salt-ssh", "salt-cloud", "salt-api"],
  minion: ["minion", "salt-minion", "salt-call", "salt-proxy"],
};

/** A running daemon keeps its pack open, so a file is replaced and never written over. */
function replace(file: string, content: string | Uint8Array, mode = 0o644): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(`${file}.new`, content, { mode });
  fs.renameSync(`${file}.new`, file);
}

/**
 * With NODE_EXTRA_CA_CERTS set, Node parses every certificate that it knows before it runs a line, which takes longer
 * than all of a ping. These commands talk only to the daemon's socket, so they start without it. The second line is
 * both a shell's and, as a text and a comment, JavaScript's.
 */
const SOCKET_ONLY = ["salt", "salt-run", "salt-cp"];
const WITHOUT_CERTIFICATES = '#!/bin/sh\n":" //; unset NODE_EXTRA_CA_CERTS; exec node "$0" "$@"';

const launcher = (program: string, command: string): Promise<string> =>
  bundle("packaging/launcher.ts", {
    banner: { js: SOCKET_ONLY.includes(command) ? WITHOUT_CERTIFICATES : "#!/usr/bin/env node" },
    define: { PROGRAM: JSON.stringify(program), COMMAND: JSON.stringify(command) },
  });

export type Role = keyof typeof COMMANDS;
export const ROLES = Object.keys(COMMANDS) as Role[];

/** Gives each program's chunks, for the single files to use again. */
export async function main(): Promise<Record<Role, Entry[]>> {
  writeModuleIndexes();
  replace("dist/package.json", '{ "type": "commonjs" }\n');
  replace("dist/api/index.mjs", await bundle("shared/custom/script/api.ts", { format: "esm" }));
  replace("dist/api/index.d.mts", fs.readFileSync("shared/custom/script/saltern.d.ts"));
  const chunks = { master: await chunksOf("master"), minion: await chunksOf("minion") };
  for (const role of ROLES) {
    replace(`dist/lib/${role}.pack`, pack(chunks[role]));
    for (const command of COMMANDS[role]) replace(`dist/bin/${command}`, await launcher(role, command), 0o755);
  }
  return chunks;
}
