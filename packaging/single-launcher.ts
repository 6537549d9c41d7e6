// The script inside a single-file executable. The pack follows Node in the same file, and the last 4 bytes are its size.
import fs from "node:fs";
import path from "node:path";
import { CARRIED, type Carried } from "../shared/host/executable.ts";
import { Pack, readAt } from "./loader.ts";

// The link in /proc leads to the file that is running even if an upgrade has just replaced it.
const self = fs.openSync(fs.existsSync("/proc/self/exe") ? "/proc/self/exe" : process.execPath, "r");
const end = fs.fstatSync(self).size - 4;

/** Libraries look for optional add-ons. Node's own `require` would print a warning before it failed. */
function builtIn(name: string): unknown {
  const found = process.getBuiltinModule(name);
  if (!found) throw Object.assign(new Error(`Cannot find module '${name}'`), { code: "MODULE_NOT_FOUND" });
  return found;
}

function openPack(): Pack {
  try {
    return new Pack(self, end - readAt(self, end, 4).readUInt32LE(), builtIn);
  } catch {
    process.stderr.write(`${process.execPath} is damaged: it was cut short or stripped. Copy it again.\n`);
    process.exit(1);
  }
}

const pack = openPack();
const carried: Carried = {
  names: Object.keys(pack.table),
  read: (name) => pack.read(name),
  provide: (name, exports) => pack.provide(name, exports),
};
Object.assign(globalThis, { [CARRIED]: carried });

const commands = pack.read("commands").toString().split(" ");
const called = path.basename(process.argv0);
if (pack.table[`bin/${called}`]) {
  // It stands in for `node SCRIPT ...`, and runs its own copy of the script.
  process.argv.splice(1, 1);
  pack.load(`bin/${called}`);
} else pack.run(commands.includes(called) ? called : (commands[0] ?? ""));
