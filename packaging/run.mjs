// Runs the `main` of one TypeScript file of this folder, after installing the packages if they are missing or stale.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
process.chdir(root);

const stamp = "node_modules/.saltern-lock";
const lock = createHash("sha256").update(fs.readFileSync("package-lock.json")).digest("hex");
if (!fs.existsSync(stamp) || fs.readFileSync(stamp, "utf8") !== lock) {
  const flags = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  // As a script of `npm install --global` or `npm pack --dry-run`, this inherits those settings.
  const here = ["--global=false", "--dry-run=false", `--prefix=${root}`];
  execFileSync("npm", ["install", "--no-save", ...here, ...flags], { stdio: ["ignore", 2, 2] });
  fs.writeFileSync(stamp, lock);
}

const [name, ...args] = process.argv.slice(2);
const { build } = await import("esbuild");
const outfile = path.resolve(`node_modules/.cache/saltern/${name}-${process.pid}.mjs`);
const entryPoints = [`packaging/${name}.ts`];
await build({ entryPoints, outfile, bundle: true, platform: "node", format: "esm", packages: "external" });
const { main } = await import(pathToFileURL(outfile).href).finally(() => fs.rmSync(outfile));
await main(args);
