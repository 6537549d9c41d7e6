// The minion's half of `salt-cp`.
import fs from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { messageOf } from "../../../shared/errors.ts";
import { statIfThere } from "../../../shared/files/folders.ts";
import { flag, integer, kind, mapOf, optional, readAs, secret, text } from "../../../shared/functions/args.ts";
import { defineFunction, withStatus } from "../../../shared/functions/function.ts";
import { replaceFile } from "../../../shared/host/atomic.ts";

const content = kind<string | Uint8Array>("text or bytes", (value) =>
  value instanceof Uint8Array ? value : readAs(text(), value),
);

export const recv = defineFunction({
  summary: "Write small files that come with the job.",
  effect: "idempotent",
  args: {
    files: secret(mapOf(content(), "Each file's name with its content.")),
    dest: text("The folder to write them into, or the path of the one file."),
  },
  run({ files, dest }, { log }) {
    const folder = files.size > 1 || dest.endsWith("/") || statIfThere(dest)?.isDirectory() ? dest : path.dirname(dest);
    if (!statIfThere(folder)?.isDirectory()) return withStatus(`The folder ${folder} does not exist.`, 1);
    const written = new Map<string, boolean>();
    for (const [name, data] of files) {
      const file = folder === dest ? path.join(dest, path.basename(name)) : dest;
      try {
        replaceFile(file, data);
        written.set(file, true);
      } catch (error) {
        log.error(`Could not write ${file}: ${messageOf(error)}`);
        written.set(file, false);
      }
    }
    return withStatus(written, [...written.values()].every(Boolean) ? 0 : 1);
  },
});

export const recv_chunked = defineFunction({
  summary: "Write one piece of a large file that comes with the job, or make a folder.",
  args: {
    dest: text("The file."),
    chunk: optional(secret(content("The piece: bytes, or text in Base64. None makes `dest` a folder."))),
    append: optional(flag("It is not the first piece."), false),
    compressed: optional(flag("It is compressed with gzip."), true),
    mode: optional(integer("The file's mode, as a number.")),
    last: optional(flag("If given, the pieces gather beside `dest`, which is replaced when this is True.")),
  },
  run({ dest, chunk, append, compressed, mode, last }) {
    const permissions = mode === undefined ? undefined : mode & 0o7777;
    const draft = last === undefined ? dest : path.join(path.dirname(dest), `.${path.basename(dest)}.saltern-part`);
    try {
      fs.mkdirSync(chunk === undefined ? dest : path.dirname(dest), { recursive: true });
      if (chunk === undefined) return true;
      const sent = typeof chunk === "string" ? Buffer.from(chunk, "base64") : chunk;
      const bytes = compressed && sent.length ? gunzipSync(sent) : sent;
      if (append && !fs.existsSync(draft)) return withStatus(`The first piece of ${dest} never arrived.`, 1);
      if (append) fs.appendFileSync(draft, bytes);
      else replaceFile(draft, bytes, { mode: draft === dest ? permissions : 0o600 });
      if (last) {
        replaceFile(dest, { copyOf: draft }, { mode: permissions });
        fs.rmSync(draft);
      }
      return true;
    } catch (error) {
      return withStatus(`Could not write ${dest}: ${messageOf(error)}`, 1);
    }
  },
});
