import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { parseSaltUrl } from "../../../shared/files/url.ts";
import { type Bound, flag, listOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import type { ExecResult } from "../../../shared/host/exec.ts";

export const transferArguments = {
  delete: optional(flag("Remove what the source lacks."), false),
  force: optional(flag("Let a file replace a folder that is not empty."), false),
  update: optional(flag("Leave files that are newer than the source's."), false),
  passwordfile: optional(text("A file with the password for an rsync daemon.")),
  exclude: optional(listOf(text(), "Patterns to leave out."), []),
  excludefrom: optional(text("A file of such patterns.")),
  dryrun: optional(flag("Only say what would be done."), false),
  rsh: optional(text("The remote shell.")),
  additional_opts: optional(listOf(text(), "More options for rsync."), []),
};

export type Transfer = Bound<typeof transferArguments>;

function flagsOf(args: Transfer): string[] {
  const switches = { delete: args.delete, force: args.force, update: args.update, "dry-run": args.dryrun };
  const values = { rsh: args.rsh, "password-file": args.passwordfile, "exclude-from": args.excludefrom };
  return [
    ...Object.entries(switches).flatMap(([name, isOn]) => (isOn ? `--${name}` : [])),
    ...Object.entries(values).flatMap(([name, value]) => (value ? `--${name}=${value}` : [])),
    ...args.exclude.map((pattern) => `--exclude=${pattern}`),
    ...args.additional_opts,
  ];
}

/** Copies a served file, or what a served folder holds, into `stage`, and gives rsync's source. */
async function stageServed(context: Context, url: string, stage: string): Promise<string> {
  const { path: written = "", saltenv = context.saltenv } = parseSaltUrl(url) ?? {};
  const served = written.replace(/\/+$/, "");
  const isFile = (await context.files.stat(served, saltenv)) !== undefined;
  const files = isFile ? [served] : (await context.files.list(saltenv, served)).files;
  if (!files.length) throw new UserError(`${url} was not found in the environment '${saltenv}'.`);
  for (const file of files) {
    const copy = path.join(stage, isFile ? path.basename(file) : path.relative(`/${served}`, `/${file}`));
    const [cached, stat] = [await context.files.cache(file, saltenv), await context.files.stat(file, saltenv)];
    if (!cached || !stat) throw new UserError(`salt://${file} was removed while it was being fetched.`);
    fs.mkdirSync(path.dirname(copy), { recursive: true });
    fs.copyFileSync(cached, copy);
    fs.chmodSync(copy, stat.mode & 0o777);
  }
  return isFile ? path.join(stage, path.basename(served)) : `${stage}/`;
}

export async function transfer(context: Context, source: string, target: string, args: Transfer): Promise<ExecResult> {
  const run = (from: string, ...more: string[]): Promise<ExecResult> =>
    context.exec(["rsync", "-avz", ...more, ...flagsOf(args), "--", from, target], { signal: context.job.signal });
  if (!source.startsWith("salt://")) return run(source);
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "saltern-rsync-"));
  try {
    // The copies are new each time, so their times say nothing.
    return await run(await stageServed(context, source, path.join(folder, "files")), "--checksum", "--no-times");
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
