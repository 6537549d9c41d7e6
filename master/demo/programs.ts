// What the demo runs and reads, which a single file has inside it or beside it.
import fs from "node:fs";
import path from "node:path";
import { replaceFile } from "../../shared/host/atomic.ts";
import { carried, isSingleFile, minionBinary, ownExecutable } from "../../shared/host/executable.ts";

/** The start of the names under which a single file carries the example's states. */
export const TREE_PREFIX = "demo/";
/** Started by this name, a single-file master is the example's application. */
export const SHOP_NAME = "saltern-demo-shop";

export const binFolder = (): string => path.dirname(ownExecutable());

export function commandOf(program: "master" | "minion"): [string, ...string[]] {
  if (!isSingleFile()) return [process.execPath, path.join(binFolder(), program)];
  return [program === "master" ? ownExecutable() : minionBinary()];
}

export function copyTree(folder: string): void {
  const inside = carried();
  if (!inside) {
    fs.cpSync(path.join(binFolder(), "../../examples/rolling-upgrade/salt"), folder, { recursive: true });
    return;
  }
  for (const name of inside.names.filter((one) => one.startsWith(TREE_PREFIX))) {
    replaceFile(path.join(folder, name.slice(TREE_PREFIX.length)), inside.read(name), { makeFolders: true });
  }
}

/** Gives the program that runs the example's shop.cjs: Node, or a link in `folder` to this single file. */
export function provideNode(folder: string): string {
  if (!isSingleFile()) return process.execPath;
  const link = path.join(folder, SHOP_NAME);
  fs.symlinkSync(ownExecutable(), link);
  return link;
}
