// Bundles a program into a pack, whose format loader.ts describes.
import path from "node:path";
import v8 from "node:v8";
import vm from "node:vm";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { linkChunks } from "./link.ts";
import type { PackTable } from "./loader.ts";
import { cachedSdk, sdkChunkName, withoutSdks } from "./sdks.ts";

/** Native add-ons, and optional ones that libraries look for. */
const EXTERNAL = ["libsql", "bufferutil", "utf-8-validate", "msgpackr-extract", "pg-native"];

/** Libraries that `require` asks for on first use. In a chunk, they would be read at every start. */
const ON_DEMAND = ["yaml"];

/** Commander loads `child_process`, and with it most of Node's networking, for a feature that no command uses. */
const lateChildProcess: Plugin = {
  name: "late-child-process",
  setup(build) {
    const namespace = "late";
    build.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes("/node_modules/commander/") ? { path, namespace } : undefined,
    );
    build.onLoad({ filter: /./, namespace }, ({ path }) => ({
      contents: `exports.spawn = (...args) => process.getBuiltinModule("${path}").spawn(...args);`,
    }));
  },
};

async function libraryEntry(name: string): Promise<Entry> {
  return scriptEntry(name, await bundle(name, { target: "node20", minifyWhitespace: true }));
}

/** Splitting needs ES modules and a code cache needs a script, so each chunk is converted after the split. */
export async function chunksOf(program: string): Promise<Entry[]> {
  const sdks = new Set<string>();
  const { outputFiles } = await build({
    entryPoints: [`${program}/main.ts`],
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    outdir: "dist/lib",
    write: false,
    external: [...EXTERNAL, ...ON_DEMAND],
    plugins: [withoutSdks(sdks), lateChildProcess],
    define: { "import.meta.url": "__filename" },
    logLevel: "error",
  });
  const chunks = new Map(outputFiles.map((file) => [`./${path.basename(file.path)}`, file.text]));
  const scripts = (await linkChunks(chunks)).map(([name, code]) => scriptEntry(name, code));
  return [...scripts, ...(await Promise.all([...ON_DEMAND.map(libraryEntry), ...[...sdks].sort().map(sdkEntry)]))];
}

async function sdkEntry(file: string): Promise<Entry> {
  const options = { target: "node20", minifyWhitespace: true, supported: { "dynamic-import": false } };
  return { name: sdkChunkName(file), bytes: Buffer.from(wrapped(await cachedSdk(file, () => bundle(file, options)))) };
}

const wrapped = (code: string): string => `(function(module,exports,require,__filename,__dirname){${code}\n})`;

/** Compiles every function, not only the top level. The flag is put back first: a cache records the flags. */
function codeCache(filename: string, source: string): Buffer {
  v8.setFlagsFromString("--no-lazy");
  const script = new vm.Script(source, { filename });
  v8.setFlagsFromString("--lazy");
  return script.createCachedData();
}

export interface Entry {
  readonly name: string;
  readonly bytes: Buffer;
  readonly cache?: Buffer;
}

/** A CommonJS text as the loader runs it. */
export function scriptEntry(name: string, code: string): Entry {
  const source = wrapped(code);
  return { name, bytes: Buffer.from(source), cache: codeCache(name, source) };
}

/** One file and all that it imports, as a CommonJS text. */
export async function bundle(entry: string, options: BuildOptions = {}): Promise<string> {
  const settings = { bundle: true, platform: "node", format: "cjs", logLevel: "error" } as const;
  const { outputFiles } = await build({ entryPoints: [entry], ...settings, ...options, write: false });
  return outputFiles.map((file) => file.text).join("");
}

export function pack(entries: readonly Entry[]): Buffer {
  const table: PackTable = {};
  const parts: Buffer[] = [];
  let offset = 0;
  for (const { name, bytes, cache = Buffer.alloc(0) } of entries) {
    table[name] = [offset, bytes.length, cache.length];
    parts.push(bytes, cache);
    offset += bytes.length + cache.length;
  }
  const head = Buffer.from(JSON.stringify(table));
  return Buffer.concat([sizeOf(head), head, ...parts]);
}

export function sizeOf(bytes: Buffer): Buffer {
  const size = Buffer.alloc(4);
  size.writeUInt32LE(bytes.length);
  return size;
}
