import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { integer, optional, text, unsupported } from "../../../shared/functions/args.ts";
import { change, deferred, defineState, failed, type Report, unchanged } from "../../../shared/functions/state.ts";
import { shellSplit } from "../../../shared/values/shell-words.ts";
import { lacking } from "./awaited.ts";
import { patchCommand } from "./edits/patch.ts";
import { absolutePath, isFolder, remove, statOf } from "./paths.ts";
import { ensureParent } from "./permissions.ts";
import { findSource, sourceArguments } from "./source.ts";
import { render, templateArguments } from "./template.ts";

const RESERVED = /^(-[Nro]|--forward|--reject-file|--output)/;

export const patch = defineState({
  summary: "Apply a patch to a file or folder, unless it is applied already. One that does not fit changes nothing.",
  args: {
    name: absolutePath("The file or folder."),
    ...sourceArguments,
    ...templateArguments,
    options: optional(text("More options for the program `patch`."), ""),
    reject_file: optional(absolutePath("Where to keep the hunks that do not fit.")),
    strip: optional(integer("For a folder: drop this many steps from the paths in the patch.")),
    hash: unsupported("whether the patch is applied is found by trying it."),
  },
  async plan(args, context) {
    const { name, reject_file } = args;
    const options = shellSplit(args.options);
    const reserved = options.filter((option) => RESERVED.test(option));
    if (reserved.length) return failed(`This state sets ${reserved.join(", ")} itself. Leave that out of 'options'.`);
    if (!args.source.length) return failed("'source' is required.");
    if (!statOf(name)) return lacking(name, context);
    if (isFolder(name) && args.strip !== undefined) options.unshift(`-p${args.strip}`);
    const source = await findSource(name, args, context);
    const input = args.template ? await render(name, source, args, context) : fs.readFileSync(await source.fetch());
    const run = async (
      ...more: string[]
    ): Promise<{ pid: number; retcode: number; stdout: string; stderr: string }> => {
      const { pid, status, stdout, stderr } = await context.exec(patchCommand(name, [...options, ...more]), {
        input,
        env: { LC_ALL: "C" },
      });
      return { pid, retcode: status, stdout: stdout.trimEnd(), stderr: stderr.trimEnd() };
    };

    const trial = await run("--dry-run");
    const apply = async (): Promise<Report> => {
      const changes = await run();
      return {
        result: !changes.retcode,
        changes,
        comment: changes.retcode ? `Patching ${name} failed` : `Patched ${name}`,
      };
    };
    if (!trial.retcode) return change(trial, apply, `${name} would be patched`);
    if (!(await run("--dry-run", "--reverse", "--force")).retcode) return unchanged(`${name} has the patch already`);
    const misfit = {
      result: false,
      comment: `The patch does not fit, so ${name} is as it was.\n${trial.stdout}\n${trial.stderr}`.trim(),
    };
    if (!reject_file) return failed(misfit.comment);
    const keepRejects = async (): Promise<Report> => {
      ensureParent(reject_file, false);
      const folder = fs.mkdtempSync(path.join(os.tmpdir(), "saltern-"));
      await run("-r", reject_file, "-o", path.join(folder, "patched")).finally(() => remove(folder));
      return misfit;
    };
    return deferred(() => misfit, keepRejects);
  },
});
