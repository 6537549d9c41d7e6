// SQLite is a native add-on. A single file carries it, and the system loads only what is a file of its own.
import fs from "node:fs";
import path from "node:path";
import type Libsql from "libsql";
import { messageOf, UserError } from "../../shared/errors.ts";
import { readIfThere, replaceFile } from "../../shared/host/atomic.ts";
import { type Carried, carried } from "../../shared/host/executable.ts";

function unpackAddon({ names, read, provide }: Carried, folder: string): void {
  const name = names.find((one) => one.startsWith("@libsql/")) ?? "";
  const [file, bytes] = [path.join(folder, "libsql.node"), read(name)];
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Whatever else is there, from another release or damaged, is never loaded.
  if (!readIfThere(file)?.equals(bytes)) replaceFile(file, bytes, { mode: 0o500 });
  const addon = { exports: {} };
  try {
    process.dlopen(addon, file);
  } catch (error) {
    throw new UserError(`Could not load SQLite: ${messageOf(error)}. Is ${folder} on a disk mounted noexec?`);
  }
  provide(name, addon.exports);
}

let loaded: typeof Libsql | undefined;

/** `folder` is the store's, which only its owner can enter. */
export function loadLibsql(folder: string): typeof Libsql {
  const inside = carried();
  if (inside && !loaded) unpackAddon(inside, folder);
  loaded ??= require("libsql") as typeof Libsql;
  return loaded;
}
