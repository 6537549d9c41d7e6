// Bundles the dashboard for the browser, as a module of the master that holds its files.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const PAGE = "master/web/page";

/** These libraries' code, or font, is in the bundle, and their licences ask to go with it. */
const CARRIED = ["preact", "@dagrejs/dagre", "@dagrejs/graphlib", "@fontsource-variable/inter"];

function files(): [name: string, content: Uint8Array][] {
  const { outputFiles } = buildSync({
    entryPoints: [`${PAGE}/main.tsx`, `${PAGE}/styles/main.css`],
    entryNames: "[name]",
    assetNames: "[name]",
    outdir: "dist/ui",
    tsconfig: `${PAGE}/tsconfig.json`,
    loader: { ".woff2": "file" },
    bundle: true,
    minify: true,
    legalComments: "none",
    target: ["chrome123", "firefox126", "safari17.5"],
    write: false,
    logLevel: "error",
  });
  const licences = CARRIED.map((name) => `${name}\n\n${fs.readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`);
  return [
    ...outputFiles.map((file): [string, Uint8Array] => [path.basename(file.path), file.contents]),
    ...["index.html", "icon.svg"].map((name): [string, Uint8Array] => [name, fs.readFileSync(`${PAGE}/${name}`)]),
    ["licences.txt", Buffer.from(licences.join("\n\n"))],
  ];
}

export function dashboardModule(): string {
  const assets = files().map(([name, content]) => {
    const digest = createHash("sha256").update(content).digest("base64url").slice(0, 16);
    return [name, { digest, gzipped: gzipSync(content).toString("base64") }];
  });
  const type = "Record<string, { digest: string; gzipped: string }>";
  return `export const ASSETS: ${type} = ${JSON.stringify(Object.fromEntries(assets))};\n`;
}
