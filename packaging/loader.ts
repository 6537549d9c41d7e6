// Opens a program's pack, and runs only the chunks that are asked for.
//
// A pack is a 4-byte length, a JSON table of that length (name to offset, size and code cache size), and then each
// entry followed by its V8 code cache. Another version of Node ignores the caches. An entry may also be a plain file.
import fs from "node:fs";
import vm from "node:vm";
import { becomeWorker, isWorker } from "../shared/protocol/self.ts";

export type PackTable = Record<string, [offset: number, size: number, cacheSize: number]>;

export function readAt(descriptor: number, offset: number, size: number, bytes = Buffer.allocUnsafeSlow(size)): Buffer {
  if (fs.readSync(descriptor, bytes, 0, size, offset) < size) throw new Error("This program's file is cut short.");
  return bytes.subarray(0, size);
}

/** Most chunks fit in this, and V8 keeps none of what it is given. Memory that is used again costs no page faults. */
const scratch = Buffer.allocUnsafeSlow(256 * 1024);

export class Pack {
  readonly table: PackTable;
  readonly #start: number;
  readonly #loaded = new Map<string, { exports: unknown }>();

  constructor(
    private readonly descriptor: number,
    offset = 0,
    /** Gives what is not in the pack. */
    private readonly outside: (name: string) => unknown = require,
  ) {
    const tableSize = readAt(descriptor, offset, 4).readUInt32LE();
    this.table = JSON.parse(readAt(descriptor, offset + 4, tableSize).toString());
    this.#start = offset + 4 + tableSize;
  }

  /** Into `room`, if it is large enough. */
  read(name: string, room?: Buffer<ArrayBuffer>): Buffer {
    const place = this.table[name];
    if (!place) throw new Error(`The pack holds no ${name}.`);
    const size = place[1] + place[2];
    return readAt(this.descriptor, this.#start + place[0], size, room && room.length >= size ? room : undefined);
  }

  provide(name: string, exports: unknown): void {
    this.#loaded.set(name, { exports });
  }

  readonly load = (name: string): unknown => {
    let module = this.#loaded.get(name);
    if (!module) {
      const size = this.table[name]?.[1];
      if (size === undefined) return this.outside(name);
      module = { exports: {} };
      this.#loaded.set(name, module);
      const bytes = this.read(name, scratch);
      const script = new vm.Script(bytes.toString("utf8", 0, size), {
        filename: name,
        cachedData: bytes.length > size ? bytes.subarray(size) : undefined,
      });
      script.runInThisContext()(module, module.exports, this.load, __filename, __dirname);
    }
    return module.exports;
  };

  run(command: string): void {
    const args = process.argv.slice(2);
    if (isWorker(args)) becomeWorker();
    const { main } = this.load("./main.js") as { main(command: string, args: string[]): Promise<void> };
    void main(command, args);
  }
}
