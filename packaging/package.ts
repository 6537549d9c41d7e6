// `npm run package`: builds, and leaves the single files in dist/package.
import { parseArgs } from "node:util";
import { main as build, ROLES } from "./build.ts";
import { buildExecutable, obstacle } from "./executables.ts";

export async function main(args: string[]): Promise<void> {
  parseArgs({ args, options: { executables: { type: "boolean" } } });
  const chunks = await build();
  const why = obstacle();
  if (why) {
    console.error(why);
    process.exitCode = 3;
    return;
  }
  for (const role of ROLES) console.log(await buildExecutable(role, chunks[role]));
}
