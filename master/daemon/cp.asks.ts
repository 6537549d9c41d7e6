import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { ownFolder } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import { confine, statIfThere } from "../../shared/files/folders.ts";
import { hashFile } from "../../shared/files/hash.ts";
import { integer, kind, optional, text } from "../../shared/functions/args.ts";
import { syncPath } from "../../shared/host/atomic.ts";
import { defineAsk } from "../services.ts";
import { uploadOptions } from "./uploads.options.ts";

export const push = defineAsk({
  summary: "The next piece of a file, for this minion's own folder. The last piece carries the whole file's hash.",
  args: {
    name: text(),
    size: integer(),
    offset: integer(),
    bytes: kind("bytes", (value) => (value instanceof Uint8Array ? value : undefined))(),
    sha256: optional(text()),
  },
  async run({ name, size, offset, bytes, sha256 }, { config, minion }) {
    const { file_recv, file_recv_max_size } = uploadOptions.read(config);
    if (!file_recv) throw new UserError("The master takes no files. Set 'file_recv: True' in its configuration.");
    if (Math.max(size, offset + bytes.length) > file_recv_max_size * 2 ** 20) {
      throw new UserError(`/${name} is over the master's file_recv_max_size of ${file_recv_max_size} MiB.`);
    }
    const plain = confine(name);
    if (!plain) throw new UserError(`'${name}' leads out of the minion's folder on the master.`);
    const own = path.join(ownFolder(config, "cache"), "minions", encodeURIComponent(minion));
    const draft = path.join(own, "drafts", createHash("sha256").update(plain).digest("hex"));
    fs.mkdirSync(path.dirname(draft), { recursive: true, mode: 0o700 });
    const mixed = new UserError(`/${name} was pushed twice at once. Push it again.`);
    if (offset !== 0 && statIfThere(draft)?.size !== offset) throw mixed;
    fs.writeFileSync(draft, bytes, { flag: offset ? "a" : "w", mode: 0o600 });
    if (sha256 === undefined) return;
    if ((await hashFile(draft)) !== sha256) throw mixed;
    const file = path.join(own, "files", plain);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    // With `remove_source`, this is about to be the only copy.
    syncPath(draft);
    fs.renameSync(draft, file);
    syncPath(path.dirname(file));
  },
});
