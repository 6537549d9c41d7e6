// The single files: Node, made a single executable application with a small launcher, followed by the program's pack.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { SHOP_NAME, TREE_PREFIX } from "../master/demo/programs.ts";
import { COMMANDS, type Role } from "./build.ts";
import { bundle, type Entry, pack, scriptEntry, sizeOf } from "./pack.ts";
import { tryOut } from "./trial.ts";

export const OUTPUT = "dist/package";

const FUSE = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";
const CACHE = "node_modules/.cache/saltern/runtime";
const DEMO_TREE = "examples/rolling-upgrade/salt";

/** Why the Node that runs this cannot be made into a single file, if it cannot. */
export function obstacle(): string | undefined {
  if (process.platform !== "linux") return "Single files are built on Linux only.";
  const isShared = Object.entries(process.config.variables).some(
    ([name, on]) => name.startsWith("node_shared") && on === true,
  );
  if (!isShared && fs.readFileSync(process.execPath).includes(FUSE)) return undefined;
  return `${process.execPath} needs libraries of this system. Build with a Node from nodejs.org, which holds its own.`;
}

/** Node with the launcher inside. Injecting takes seconds and is the same for both programs, so it is kept. */
async function runtime(): Promise<string> {
  const launcher = await bundle("packaging/single-launcher.ts");
  const key = createHash("sha256").update(fs.readFileSync(process.execPath)).update(launcher).digest("hex");
  const file = path.join(CACHE, key);
  if (fs.existsSync(file)) return file;
  fs.rmSync(CACHE, { recursive: true, force: true });
  fs.mkdirSync(CACHE, { recursive: true });
  const settings = { main: "launcher.js", output: "blob", disableExperimentalSEAWarning: true };
  fs.writeFileSync(`${CACHE}/launcher.js`, launcher);
  fs.writeFileSync(`${CACHE}/settings.json`, JSON.stringify(settings));
  fs.writeFileSync(`${CACHE}/node`, fs.readFileSync(process.execPath), { mode: 0o755 });
  const node = (...args: string[]): unknown => execFileSync(process.execPath, args, { cwd: CACHE, stdio: "pipe" });
  node("--experimental-sea-config", "settings.json");
  node(path.resolve("node_modules/postject/dist/cli.js"), "node", "NODE_SEA_BLOB", "blob", "--sentinel-fuse", FUSE);
  fs.renameSync(`${CACHE}/node`, file);
  return file;
}

/** What the master finds on the disk when Node runs it: SQLite, and the demo's states and application. */
async function mastersFiles(): Promise<Entry[]> {
  const addon = `@libsql/linux-${process.arch}-${fs.existsSync("/etc/alpine-release") ? "musl" : "gnu"}`;
  const tree = fs.readdirSync(DEMO_TREE, { recursive: true, encoding: "utf8" }).sort();
  return [
    scriptEntry("libsql", await bundle("libsql")),
    scriptEntry(`bin/${SHOP_NAME}`, fs.readFileSync(`${DEMO_TREE}/app/files/shop.cjs`, "utf8")),
    { name: addon, bytes: fs.readFileSync(`node_modules/${addon}/index.node`) },
    ...tree
      .filter((name) => fs.statSync(`${DEMO_TREE}/${name}`).isFile())
      .map((name) => ({ name: TREE_PREFIX + name, bytes: fs.readFileSync(`${DEMO_TREE}/${name}`) })),
  ];
}

export async function buildExecutable(role: Role, chunks: readonly Entry[]): Promise<string> {
  const commands = { name: "commands", bytes: Buffer.from(COMMANDS[role].join(" ")) };
  const packed = pack([...chunks, commands, ...(role === "master" ? await mastersFiles() : [])]);
  const [file, draft] = [`${OUTPUT}/${role}`, `${OUTPUT}/${role}.new`];
  fs.copyFileSync(await runtime(), draft);
  fs.appendFileSync(draft, Buffer.concat([packed, sizeOf(packed)]));
  fs.chmodSync(draft, 0o755);
  await tryOut(role, path.resolve(draft));
  fs.renameSync(draft, file);
  return file;
}
