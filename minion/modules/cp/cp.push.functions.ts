// Sending files to the master.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { basename, join, relative } from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { flag, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { CHUNK_BYTES } from "../../../shared/protocol/messages.ts";
import { fnmatch } from "../../../shared/values/fnmatch.ts";
import { toDict } from "../../../shared/values/value.ts";
import { absolutePath, existing, statOf, walk } from "../file/paths.ts";

const upload_path = optional(text("The path to keep it under, in place of its own."));
const notes = "The master needs `file_recv: True`, and keeps files in /var/cache/saltern/master/minions/ID/files.";

async function send({ upstream }: Context, file: string, as: string): Promise<void> {
  if (!upstream) throw new UserError("There is no master to push to.");
  const stats = existing(file);
  if (!stats.isFile()) throw new UserError(`${file} is not a file.`);
  const about = { name: as.replace(/^\/+/, ""), size: stats.size };
  const hash = createHash("sha256");
  let offset = 0;
  for await (const bytes of fs.createReadStream(file, { highWaterMark: CHUNK_BYTES }) as AsyncIterable<Buffer>) {
    await upstream.ask("cp.push", toDict({ ...about, offset, bytes }));
    hash.update(bytes);
    offset += bytes.length;
  }
  await upstream.ask("cp.push", toDict({ ...about, offset, bytes: Buffer.alloc(0), sha256: hash.digest("hex") }));
}

export const push = defineFunction({
  summary: "Send a file to the master.",
  notes,
  args: {
    path: absolutePath("The file."),
    keep_symlinks: optional(flag("Keep it under the path as given, not the one that its links lead to."), false),
    upload_path,
    remove_source: optional(flag("Remove it once the master has it."), false),
  },
  async run(args, context) {
    existing(args.path);
    const file = args.keep_symlinks ? args.path : fs.realpathSync(args.path);
    await send(context, file, args.upload_path ?? file);
    if (args.remove_source) fs.rmSync(file);
    return true;
  },
});

export const push_dir = defineFunction({
  summary: "Send a folder's files to the master. Gives False if there are none.",
  notes,
  args: { path: absolutePath("The folder."), glob: optional(text("Only files whose names match."), "*"), upload_path },
  async run(args, context) {
    const isFolder = existing(args.path).isDirectory();
    const top = fs.realpathSync(args.path);
    const all = isFolder ? [...walk(top)].map(({ file }) => file) : [top];
    const files = all.filter((file) => statOf(file)?.isFile() && fnmatch(basename(file), args.glob));
    for (const file of files) await send(context, file, join(args.upload_path ?? top, relative(top, file)));
    return files.length > 0;
  },
});
