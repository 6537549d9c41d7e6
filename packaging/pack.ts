// Bundles a program into a pack, whose format launcher.ts describes.
import path from "node:path";
import v8 from "node:v8";
import vm from "node:vm";
import { build, transform } from "esbuild";
import type { PackTable } from "./launcher.ts";

/** Native add-ons, and optional ones that libraries look for. */
const EXTERNAL = ["libsql", "bufferutil", "utf-8-validate", "msgpackr-extract", "pg-native"];

/** Splitting needs ES modules and a code cache needs a script, so each chunk is converted after the split. */
async function chunksOf(program: string): Promise<[name: string, source: string][]> {
  const { outputFiles } = await build({
    entryPoints: [`${program}/main.ts`],
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    outdir: "dist/lib",
    write: false,
    external: EXTERNAL,
    define: { "import.meta.url": "__filename" },
    logLevel: "error",
  });
  return Promise.all(
    outputFiles.map(async (file): Promise<[string, string]> => {
      const { code } = await transform(file.text, {
        format: "cjs",
        minifyWhitespace: true,
        supported: { "dynamic-import": false },
      });
      return [`./${path.basename(file.path)}`, `(function(module,exports,require,__filename,__dirname){${code}\n})`];
    }),
  );
}

/** Compiles every function, not only the top level. The flag is put back first: a cache records the flags. */
function codeCache(filename: string, source: string): Buffer {
  v8.setFlagsFromString("--no-lazy");
  const script = new vm.Script(source, { filename });
  v8.setFlagsFromString("--lazy");
  return script.createCachedData();
}

export async function pack(program: string): Promise<Buffer> {
  const table: PackTable = {};
  const parts: Buffer[] = [];
  let offset = 0;
  for (const [name, source] of await chunksOf(program)) {
    const [bytes, cache] = [Buffer.from(source), codeCache(name, source)];
    table[name] = [offset, bytes.length, cache.length];
    parts.push(bytes, cache);
    offset += bytes.length + cache.length;
  }
  const head = Buffer.from(JSON.stringify(table));
  const size = Buffer.alloc(4);
  size.writeUInt32LE(head.length);
  return Buffer.concat([size, head, ...parts]);
}
