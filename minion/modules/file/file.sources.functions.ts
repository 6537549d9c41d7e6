// The steps of the file states that users' own modules call one by one.
import { UserError } from "../../../shared/errors.ts";
import { localPath } from "../../../shared/files/source.ts";
import { parseSaltUrl } from "../../../shared/files/url.ts";
import { anyValue, dict, flag, listOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { renderText } from "../../../shared/render/pipeline.ts";
import { shellSplit } from "../../../shared/values/shell-words.ts";
import { isList } from "../../../shared/values/value.ts";
import { patchCommand } from "./edits/patch.ts";
import { dry_run } from "./edits/plan.ts";
import { anyPath, statOf } from "./paths.ts";
import { answers, candidatesOf, plainFetch, sourceArguments, statedDigest } from "./source.ts";
import { runAll } from "./tools.ts";

const saltenv = optional(text("The environment of salt:// names."));

export const apply_template_on_contents = defineFunction({
  summary: "Render a text as a template.",
  args: {
    contents: text("The template."),
    template: text("The engine: `jinja`."),
    context: optional(dict("Variables, over `defaults`.")),
    defaults: optional(dict("Variables.")),
    saltenv,
  },
  run(args, context) {
    const variables = new Map([...(args.defaults ?? []), ...(args.context ?? [])]);
    return renderText(context, {
      source: args.contents,
      path: "the contents",
      renderer: args.template,
      variables,
      saltenv: args.saltenv,
    });
  },
});

async function isThere(url: string, context: Context): Promise<boolean> {
  const [served, file] = [parseSaltUrl(url), localPath(url)];
  if (!served) return file === undefined ? answers(url, plainFetch, context) : statOf(file) !== undefined;
  const environment = served.saltenv ?? context.saltenv;
  if (await context.files.stat(served.path, environment)) return true;
  return (await context.files.list(environment)).directories.includes(served.path.replace(/\/+$/, ""));
}

export const source_list = defineFunction({
  summary: "The first of a list of sources that is there, and its hash.",
  effect: "reads",
  args: {
    source: anyValue("A source, or a list of them."),
    source_hash: optional(anyValue("The hash of one that names none."), null),
    saltenv,
  },
  async run({ source, source_hash, saltenv }, context) {
    if (!isList(source)) return [source, source_hash];
    for (const { url, hash } of candidatesOf(source)) {
      if (await isThere(url, { ...context, saltenv: saltenv ?? context.saltenv })) return [url, hash ?? source_hash];
    }
    throw new UserError("None of the sources is there.");
  },
});

export const get_source_sum = defineFunction({
  summary: "The `hash_type` and `hsum` that a `source_hash` stands for.",
  effect: "reads",
  args: {
    file_name: optional(text("The file that the source is for."), ""),
    source: optional(text("The source."), ""),
    source_hash: text(sourceArguments.source_hash.doc),
    source_hash_name: sourceArguments.source_hash_name,
    saltenv,
    verify_ssl: optional(flag("Check the server's certificate."), true),
  },
  async run({ file_name, source, saltenv, ...given }, context) {
    const digest = await statedDigest(
      { url: source },
      file_name,
      { ...plainFetch, ...given },
      { ...context, saltenv: saltenv ?? context.saltenv },
    );
    if (!digest) throw new UserError("source_hash is empty.");
    return { hash_type: digest.algorithm, hsum: digest.hex };
  },
});

export const patch = defineFunction({
  summary: "Run the program `patch`, and give its pid, retcode, stdout and stderr.",
  args: {
    originalfile: anyPath("The file or folder."),
    patchfile: anyPath("The patch."),
    options: optional(listOf(text(), "More options."), []),
    dry_run,
  },
  run(args, context) {
    const options = [...args.options.flatMap(shellSplit), ...(args.dry_run ? ["--dry-run"] : []), "-i", args.patchfile];
    return runAll(context, patchCommand(args.originalfile, options));
  },
});
