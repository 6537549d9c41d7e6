// `npm run package`: builds, and leaves the single files and the packages in dist/package. --executables stops before the packages.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { parseArgs } from "node:util";
import { main as build, ROLES } from "./build.ts";
import { buildExecutable, OUTPUT, obstacle } from "./executables.ts";

export async function main(args: string[]): Promise<void> {
  const { values } = parseArgs({ args, options: { executables: { type: "boolean" } } });
  const chunks = await build();
  const why = obstacle();
  if (why) {
    console.error(why);
    process.exitCode = 3;
    return;
  }
  fs.mkdirSync(OUTPUT, { recursive: true });
  for (const name of fs.readdirSync(OUTPUT)) if (!(name in chunks)) fs.rmSync(`${OUTPUT}/${name}`, { recursive: true });
  for (const role of ROLES) console.log(await buildExecutable(role, chunks[role]));
  if (values.executables) return;
  // A run of its own, since it imports the command tables, and they the indexes that the build has just written.
  execFileSync(process.execPath, ["packaging/run.mjs", "linux/packages", OUTPUT], { stdio: "inherit" });
}
