import fs from "node:fs";
import path from "node:path";
import { codeOf, messageOf, UserError } from "../../shared/errors.ts";
import { parseSaltUrl } from "../../shared/files/url.ts";
import type { Context } from "../../shared/functions/context.ts";
import { expandGlob } from "../../shared/host/glob.ts";
import { renderSls } from "../../shared/render/pipeline.ts";
import { fnmatch, isGlob } from "../../shared/values/fnmatch.ts";
import { type Dict, toDict } from "../../shared/values/value.ts";
import { defineTask } from "../worker/task.ts";
import { compileReaction } from "./compile.ts";
import type { Rendering } from "./reaction.ts";

interface Request {
  readonly source: string;
  readonly tag: string;
  readonly data: Dict;
}

interface File {
  readonly name: string;
  read(): Promise<Uint8Array | undefined>;
}

async function filesOf(source: string, { config, files, saltenv: usual }: Context): Promise<File[]> {
  const url = parseSaltUrl(source);
  if (!url) {
    const found = expandGlob(path.resolve(config.directory, source)).filter((name) => fs.existsSync(name));
    return found.map((name) => ({ name, read: async () => fs.readFileSync(name) }));
  }
  const { path: pattern, saltenv = usual } = url;
  const isMatch = (name: string): boolean =>
    fnmatch(name, pattern) && name.split("/").length === pattern.split("/").length;
  const names = isGlob(pattern) ? (await files.list(saltenv)).files.filter(isMatch) : [pattern];
  return names.map((name) => ({ name, read: () => files.read(name, saltenv) }));
}

const failure = (error: string): Rendering => ({ wanted: [], errors: [error], warnings: [] });
const missing = (source: string): Rendering => failure(`There is no file ${source}.`);

async function renderFile({ name, read }: File, request: Request, context: Context): Promise<Rendering> {
  try {
    const source = await read();
    if (!source) return missing(request.source);
    // A copy for each file, since a template can change it.
    const variables = toDict({ tag: request.tag, data: request.data });
    return compileReaction(await renderSls(context, { source, path: name, variables }), name);
  } catch (error) {
    if (error instanceof UserError) return failure(error.message);
    if (codeOf(error)) return failure(`${name}: ${messageOf(error)}`);
    throw error;
  }
}

export const render = defineTask({
  summary: "Render the files of one source for an event, and give the calls that they ask for.",
  async run(request: Request, context): Promise<Rendering> {
    const all: Rendering[] = [];
    for (const file of await filesOf(request.source, context)) all.push(await renderFile(file, request, context));
    if (!all.length) return missing(request.source);
    return {
      wanted: all.flatMap(({ wanted }) => wanted),
      errors: all.flatMap(({ errors }) => errors),
      warnings: all.flatMap(({ warnings }) => warnings),
    };
  },
});
