import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { requireSource } from "../../../shared/files/source.ts";
import type { Bound } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";

import { renderText } from "../../../shared/render/pipeline.ts";
import { shellQuote } from "../../../shared/values/shell-words.ts";
import type { scriptArguments } from "./arguments.ts";
import { type CommandOptions, type Finished, runCommand } from "./run.ts";

/** Runs `use` on a private, executable file that holds `content`. A command left running keeps its file. */
export async function withProgram<T>(
  content: string | Uint8Array,
  name: string,
  options: CommandOptions,
  context: Context,
  use: (file: string) => Promise<T>,
): Promise<T> {
  // Beside the work, since /tmp is often mounted noexec.
  const folder = options.cwd && fs.existsSync(options.cwd) ? options.cwd : os.tmpdir();
  const file = path.join(folder, `.saltern-${crypto.randomUUID()}${path.extname(name.split("?")[0] ?? "")}`);
  fs.writeFileSync(file, content, { mode: 0o500, flag: "wx" });
  try {
    if (options.runas) await context.exec(["chown", "--", options.runas, file], { check: true });
    return await use(file);
  } finally {
    if (!options.bg) fs.rmSync(file, { force: true });
  }
}

export class ScriptFetchError extends UserError {}

export async function runScript(
  source: string,
  options: CommandOptions & Bound<typeof scriptArguments>,
  outer: Context,
): Promise<Finished> {
  const context = { ...outer, saltenv: options.saltenv ?? outer.saltenv };
  const fetched = await requireSource(context, source).catch((error: unknown) => {
    throw error instanceof UserError ? new ScriptFetchError(error.message) : error;
  });
  const bytes = fs.readFileSync(fetched);
  const variables = new Map([...(options.defaults ?? []), ...(options.context ?? [])]);
  const content = options.template
    ? await renderText(context, {
        source: bytes,
        path: source.replace("salt://", ""),
        variables,
        renderer: options.template,
      })
    : bytes;
  if (/^(\uFEFF#!|#![^\n]*\r\n)/.test(Buffer.from(content).toString("utf8", 0, 300))) {
    throw new UserError(
      "Its #! line has a byte-order mark or ends in CRLF. Save it with Unix line endings and no mark.",
      { file: source, line: 1 },
    );
  }
  const args = typeof options.args === "string" ? options.args : (options.args ?? []).map(shellQuote).join(" ");
  return withProgram(content, source, options, context, (file) =>
    runCommand(`${shellQuote(file)} ${args}`, { ...options, template: undefined }, context),
  );
}
