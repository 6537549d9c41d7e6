// Images that come from this machine: built from a folder, or loaded from an archive.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { requireSource } from "../../../shared/files/source.ts";
import { readIfThere } from "../../../shared/host/atomic.ts";
import { decodeText } from "../../../shared/host/text.ts";
import type { Data } from "../../../shared/values/value.ts";
import { at, type Engine, type Fields } from "./engine.ts";
import { credentials, encodeHeader, findImage } from "./images.ts";

/** A build's step may run long with nothing to say. */
const SILENT_STEP_SECONDS = 3600;

const WILDCARDS: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

/** The last line of .dockerignore that matches a path, or a folder above it, decides. */
function ignoredBy(folder: string): (file: string) => boolean {
  const list = path.join(folder, ".dockerignore");
  const lines = decodeText(readIfThere(list) ?? Buffer.alloc(0), list)
    .split("\n")
    .map((line) => line.trim());
  const rules = lines
    .filter((line) => line && !line.startsWith("#"))
    .map((line) => {
      const glob = path.normalize(line.replace(/^!\s*/, "")).replace(/^\/|\/$/g, "");
      const source = glob.replace(
        /\[[^\]]+\]|\\.|\*\*\/?|[^\w/]/g,
        (part) => WILDCARDS[part] ?? (part.length > 1 ? part : `\\${part}`),
      );
      return { pattern: new RegExp(`^${source}(/|$)`), ignores: !line.startsWith("!") };
    });
  return (file) => rules.findLast(({ pattern }) => pattern.test(file))?.ignores ?? false;
}

function walk(root: string, folder = ""): string[] {
  return fs.readdirSync(path.join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const name = path.join(folder, entry.name);
    return entry.isDirectory() ? [name, ...walk(root, name)] : name;
  });
}

export interface Target {
  readonly name: string;
  readonly tag: string;
}

export async function build(
  engine: Engine,
  { name, tag }: Target,
  folder: string,
  dockerfile = "Dockerfile",
  options: Fields = {},
): Promise<Data> {
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new UserError(`There is no folder ${folder} to build.`);
  const isIgnored = ignoredBy(folder);
  const files = walk(folder).filter((file) => file === path.normalize(dockerfile) || !isIgnored(file));
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "saltern-build-"));
  try {
    const archive = path.join(scratch, "context.tar");
    const input = files.map((file) => `${file}\0`).join("");
    await engine.context.exec(["tar", "-cf", archive, "--no-recursion", "--null", "-T", "-"], {
      cwd: folder,
      input,
      check: true,
    });
    const logins = [...(await credentials(engine)).values()].map((login) => [login.serveraddress, login]);
    const { cache = true, rm = true, buildargs } = options;
    await engine.progress("/build", {
      query: {
        t: `${name}:${tag}`,
        dockerfile,
        nocache: !cache,
        rm: Boolean(rm),
        buildargs: JSON.stringify(buildargs),
      },
      headers: { "x-registry-config": encodeHeader(Object.fromEntries(logins)) },
      tar: fs.createReadStream(archive),
      extraSeconds: SILENT_STEP_SECONDS,
    });
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
  return {
    Id: (await findImage(engine, `${name}:${tag}`))?.Id.replace(/^sha256:/, "").slice(0, 12),
    Image: `${name}:${tag}`,
  };
}

export async function load(engine: Engine, { name, tag }: Target, source: string): Promise<Data> {
  const Path = await requireSource(engine.context, source);
  const reports = await engine.progress("/images/load", {
    query: { quiet: true },
    tar: fs.createReadStream(Path),
    extraSeconds: SILENT_STEP_SECONDS,
  });
  const loaded = reports.flatMap(({ stream }) => /^Loaded image(?: ID)?: (\S+)/.exec(String(stream))?.[1] ?? []);
  const Image = `${name}:${tag}`;
  if (!loaded.includes(Image)) {
    if (!loaded[0] || loaded.length > 1)
      throw new UserError(`The archive holds ${loaded.length} images, and none is ${Image}.`);
    await engine.ask("POST", at`/images/${loaded[0]}/tag`, { query: { repo: name, tag } });
  }
  return { Path, Image, Layers: [(await findImage(engine, Image))?.Id] };
}
