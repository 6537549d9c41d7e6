// Plans one regular file: its content, permissions and labels. Every state that writes a whole file comes here.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, listOf, optional, text } from "../../../shared/functions/args.ts";
import { call } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { change, failed, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { replaceFile } from "../../../shared/host/atomic.ts";
import { lookup } from "../../../shared/values/path.ts";
import { str } from "../../../shared/values/repr.ts";
import { shellQuote } from "../../../shared/values/shell-words.ts";
import { backUp } from "./backups.ts";
import { type Content, differenceFrom, holds } from "./content.ts";
import { fileOptions } from "./file.options.ts";
import { type Labels, labelDrift } from "./labels.ts";
import { statOf } from "./paths.ts";
import {
  driftFrom,
  ensureParent,
  folderModeFor,
  isEmpty,
  octalMode,
  ownerArguments,
  ownerIds,
  setPermissions,
} from "./permissions.ts";

export const placeArguments = {
  ...ownerArguments,
  mode: optional(octalMode("The mode. Default: the old file's, or as the umask says.")),
  makedirs: optional(flag("Make the folders that it lies in."), false),
  dir_mode: optional(octalMode("The mode of those folders. Default: derived from `mode`.")),
  backup: optional(text("With `minion`, keep a copy of what is replaced. Default: the option backup_mode.")),
  show_changes: optional(flag("Show a diff. Turn it off for secrets."), true),
  follow_symlinks: optional(flag("If the path is a link, manage what it leads to. Otherwise replace the link."), true),
  check_cmd: optional(listOf(text(), "A command that is given a file with the new content, and must accept it."), []),
  tmp_dir: optional(text("The folder for that file.")),
  tmp_ext: optional(text("The ending of its name."), ""),
};

export type Placement = Partial<Bound<typeof placeArguments>> &
  Labels & {
    /** Whether the content comes from a `source`, rendered or not. */
    readonly isCopy?: boolean;
  };

const payloadOf = async (content: Content): Promise<Uint8Array | { copyOf: string }> =>
  content instanceof Uint8Array ? content : { copyOf: await content.fetch() };

async function check(content: Content, wanted: Placement, context: Context): Promise<void> {
  if (!wanted.check_cmd?.length) return;
  const draft = path.join(wanted.tmp_dir ?? os.tmpdir(), `saltern-${crypto.randomUUID()}${wanted.tmp_ext ?? ""}`);
  replaceFile(draft, await payloadOf(content), { mode: wanted.mode ?? 0o600, ...ownerIds(wanted) });
  try {
    for (const command of wanted.check_cmd) {
      const options = { python_shell: true, redirect_stderr: true, ignore_retcode: true };
      const ran = await call(context, "cmd.run_all", [`${command} ${shellQuote(draft)}`], options);
      if (lookup(ran, "retcode") === 0) continue;
      throw new UserError(
        `check_cmd refused the new content, so the file is as it was. ${str(lookup(ran, "stdout") ?? "")}`.trim(),
      );
    }
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** Where a chain of links ends, though nothing may be there yet. */
function endOfLinks(file: string): string {
  let end = file;
  for (let hops = 0; statOf(end, false)?.isSymbolicLink(); hops++) {
    if (hops > 40) throw new UserError(`${file} is a link that leads in a circle.`);
    end = path.resolve(fs.realpathSync(path.dirname(end)), fs.readlinkSync(end));
  }
  return end;
}

const usualMode = (): number => 0o666 & ~process.umask();

function planNew(file: string, content: Content | undefined, wanted: Placement, isLink: boolean): Plan {
  const linkDiff = "Replace symbolic link with regular file";
  const apply = async (context: Context): Promise<Report> => {
    const ids = ownerIds(wanted);
    const payload = await payloadOf(content ?? Buffer.alloc(0));
    await check(content ?? Buffer.alloc(0), wanted, context);
    ensureParent(file, wanted.makedirs === true, { ...wanted, mode: wanted.dir_mode ?? folderModeFor(wanted.mode) });
    if (isLink) fs.unlinkSync(file);
    replaceFile(file, payload, { mode: wanted.mode, ...ids });
    // Salt reports what it had to set after writing: it starts at mode 600, but for a text with no `mode`.
    const drift = driftFrom({ ...wanted, mode: wanted.mode ?? (wanted.isCopy ? usualMode() : undefined) })({
      uid: process.getuid?.() ?? 0,
      gid: process.getgid?.() ?? 0,
      mode: 0o600,
    });
    const made = content ? { diff: isLink ? linkDiff : "New file" } : { new: `file ${file} created` };
    return {
      changes: { ...made, ...drift, ...(await labelDrift(file, wanted, context, true)) },
      comment: `File ${file} created`,
    };
  };
  return change(isLink ? { diff: linkDiff } : { newfile: file }, apply, `File ${file} would be created`);
}

async function diffOf(file: string, content: Content, wanted: Placement, context: Context): Promise<string> {
  if (fileOptions.read(context.config).obfuscate_templates) return "<Obfuscated Template>";
  return wanted.show_changes === false ? "<show_changes=False>" : differenceFrom(file, content);
}

/** With no content, an existing file keeps what it holds and a new one is empty. */
export async function planFile(
  name: string,
  content: Content | undefined,
  wanted: Placement,
  context: Context,
): Promise<Plan> {
  const own = statOf(name, false);
  const follows = own?.isSymbolicLink() && (wanted.follow_symlinks !== false || !content);
  const file = follows ? endOfLinks(name) : name;
  const stats = follows ? statOf(file) : own;
  if (!stats || stats.isSymbolicLink()) return planNew(file, content, wanted, stats !== undefined);
  if (stats.isDirectory()) return failed(`${name} is a folder. Remove it first, or manage a file inside it.`);
  if (content && !stats.isFile()) return failed(`${name} is a device, socket or pipe, and is not replaced.`);

  const stale = content && !(await holds(file, stats.size, content, context.config)) ? content : undefined;
  const diff = stale && { diff: await diffOf(file, stale, wanted, context) };
  const changes = { ...diff, ...driftFrom(wanted)(stats), ...(await labelDrift(file, wanted, context)) };
  if (isEmpty(changes)) return unchanged(`File ${name} is in the correct state`);
  const apply = async (write: Context): Promise<Report> => {
    const ids = ownerIds(wanted);
    if (stale) {
      const payload = await payloadOf(stale);
      await check(stale, wanted, write);
      if (["minion", "both"].includes(wanted.backup || fileOptions.read(write.config).backup_mode)) backUp(file, write);
      if (wanted.attrs !== undefined) await labelDrift(file, { attrs: wanted.attrs.replace(/[ia]/g, "") }, write, true);
      replaceFile(file, payload, { mode: wanted.mode, ...ids });
    } else setPermissions(file, wanted);
    await labelDrift(file, wanted, write, true);
    return { comment: `File ${name} updated` };
  };
  return change(changes, apply, `File ${name} would be changed`);
}
