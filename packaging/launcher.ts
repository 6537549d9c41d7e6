// The whole of a command in dist/bin: it opens its program's pack, and runs only the chunks that are asked for.
//
// A pack is a 4-byte length, a JSON table of that length (chunk name to offset, source size and code cache size),
// and then each chunk's source followed by its V8 code cache. Another version of Node ignores the caches.
import fs from "node:fs";
import vm from "node:vm";

declare const PROGRAM: string;
declare const COMMAND: string;

export type PackTable = Record<string, [offset: number, sourceSize: number, cacheSize: number]>;

const pack = fs.openSync(`${__dirname}/../lib/${PROGRAM}.pack`, "r");

function read(offset: number, size: number): Buffer {
  const bytes = Buffer.allocUnsafeSlow(size);
  fs.readSync(pack, bytes, 0, size, offset);
  return bytes;
}

const tableSize = read(0, 4).readUInt32LE();
const table: PackTable = JSON.parse(read(4, tableSize).toString());
const loaded = new Map<string, { exports: unknown }>();

function load(name: string): unknown {
  const place = table[name];
  if (!place) return require(name);
  let module = loaded.get(name);
  if (!module) {
    module = { exports: {} };
    loaded.set(name, module);
    const [offset, sourceSize, cacheSize] = place;
    const bytes = read(4 + tableSize + offset, sourceSize + cacheSize);
    const source = bytes.toString("utf8", 0, sourceSize);
    const script = new vm.Script(source, { filename: name, cachedData: bytes.subarray(sourceSize) });
    script.runInThisContext()(module, module.exports, load, __filename, __dirname);
  }
  return module.exports;
}

const { main } = load("./main.js") as { main(command: string, args: string[]): Promise<void> };
void main(COMMAND, process.argv.slice(2));
