// A file named `*.sdk.ts` only re-exports from large packages, and is only reached by `await import()`. It becomes a
// chunk of its own, which is built once for each lock file and has no code cache: most of its code never runs.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { Plugin } from "esbuild";

const CACHE = "node_modules/.cache/saltern";

export const sdkChunkName = (file: string): string => `./${path.basename(file, ".ts")}.js`;

/** Leaves the SDKs out of a bundle, and notes their files in `found`. */
export const withoutSdks = (found: Set<string>): Plugin => ({
  name: "without-sdks",
  setup(build) {
    build.onResolve({ filter: /^\..*\.sdk\.ts$/ }, ({ path: file, resolveDir }) => {
      found.add(path.resolve(resolveDir, file));
      return { path: sdkChunkName(file), external: true };
    });
  },
});

export async function cachedSdk(file: string, make: () => Promise<string>): Promise<string> {
  const hash = createHash("sha256");
  for (const input of ["package-lock.json", "packaging/pack.ts", file]) hash.update(fs.readFileSync(input));
  const cached = `${CACHE}/${path.basename(file, ".ts")}-${hash.digest("hex").slice(0, 16)}.js`;
  if (!fs.existsSync(cached)) {
    fs.mkdirSync(CACHE, { recursive: true });
    fs.writeFileSync(`${cached}.${process.pid}`, await make());
    fs.renameSync(`${cached}.${process.pid}`, cached);
  }
  return fs.readFileSync(cached, "utf8");
}
