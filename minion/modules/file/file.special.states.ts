// Hard links, devices, encoded content, and the cache.
import fs from "node:fs";
import { hashFile, newHash } from "../../../shared/files/hash.ts";
import { isWebUrl, localPath } from "../../../shared/files/source.ts";
import { parseSaltUrl, withoutCredentials } from "../../../shared/files/url.ts";
import { flag, oneOf, optional, secret, text } from "../../../shared/functions/args.ts";
import { call } from "../../../shared/functions/call.ts";
import { change, deferred, defineState, failed, type Report, unchanged } from "../../../shared/functions/state.ts";
import { replaceFile } from "../../../shared/host/atomic.ts";
import { lookup } from "../../../shared/values/path.ts";
import { str } from "../../../shared/values/repr.ts";
import { equal } from "../../../shared/values/value.ts";
import { lacking } from "./awaited.ts";
import { typeLetter } from "./find.ts";
import { deviceNumbers, makeNode, nodeArguments } from "./nodes.ts";
import { absolutePath, replaceWithLink, statOf } from "./paths.ts";
import { driftFrom, ensureParent, isEmpty, octalMode, setPermissions } from "./permissions.ts";
import { plainFetch, sourceArguments, statedDigest, verified } from "./source.ts";

export const hardlink = defineState({
  summary: "Keep a path as another name of a file.",
  args: {
    name: absolutePath("The link."),
    target: absolutePath("The file."),
    force: optional(flag("Replace a file that has no other name."), false),
    makedirs: optional(flag("Make the folders that it lies in."), false),
    user: optional(text("The owner of those folders.")),
    group: optional(text("Their group.")),
    dir_mode: optional(octalMode("Their mode.")),
  },
  aliases: { owner: "user" },
  plan(args, context) {
    const { name, target } = args;
    const [own, wanted] = [statOf(name), statOf(target)];
    if (!wanted) return lacking(target, context);
    if (wanted.isDirectory() || own?.isDirectory())
      return failed(`${wanted.isDirectory() ? target : name} is a folder, and only files have hard links.`);
    if (own?.ino === wanted.ino && own.dev === wanted.dev) return unchanged(`${name} is a hard link to ${target}`);
    const isOnlyName = own?.nlink === 1;
    if (isOnlyName && !args.force)
      return failed(`${name} is there, and is not a hard link. Set force: True to replace it.`);
    const apply = (): Report => {
      ensureParent(name, args.makedirs, { ...args, mode: args.dir_mode });
      replaceWithLink(name, fs.realpathSync(target), fs.linkSync);
      const forced = isOnlyName ? "File for hard link was forcibly replaced" : undefined;
      return { changes: { forced, new: name }, comment: `Linked ${name} to ${target}` };
    };
    return change(isOnlyName ? {} : { [own ? "change" : "new"]: name }, apply, `${name} would be linked to ${target}`);
  },
});

export const mknod = defineState({
  summary: "Keep a device or a named pipe.",
  args: nodeArguments,
  plan(args) {
    const { name, ntype } = args;
    const stats = statOf(name);
    if (!stats)
      return change(
        {},
        async (write) => ({ changes: await makeNode(args, write), comment: `Made ${name}` }),
        `${name} would be made`,
      );
    if (typeLetter(stats) !== ntype)
      return failed(`${name} is there, and is of the type '${typeLetter(stats)}'. Remove it first.`);
    if (ntype !== "p" && !equal(deviceNumbers(stats), [args.major, args.minor]))
      return failed(`${name} is the device ${deviceNumbers(stats).join(",")}. Remove it first.`);
    const drift = driftFrom(args)(stats);
    return isEmpty(drift)
      ? unchanged(`${name} is in the correct state`)
      : change(drift, () => setPermissions(name, args));
  },
});

export const decode = defineState({
  summary: "Keep a file at what a text in Base64 stands for.",
  args: {
    name: absolutePath("The file."),
    encoded_data: optional(secret(text("The text."))),
    contents_pillar: optional(text("Or its path in the pillar.")),
    encoding_type: optional(oneOf(["base64"], "The encoding."), "base64"),
    checksum: optional(text("The kind of hash that the changes show."), "md5"),
  },
  async plan({ name, encoded_data, contents_pillar, checksum }, { pillar }) {
    if (!encoded_data === !contents_pillar) return failed("Give either encoded_data or contents_pillar.");
    const encoded = encoded_data || lookup(await pillar.current(), contents_pillar ?? "");
    if (encoded === undefined) return failed(`There is no '${contents_pillar}' in the pillar.`);
    if (typeof encoded !== "string" || !/^[\w+/\s-]*[=\s]*$/.test(encoded)) return failed("The data is not Base64.");
    const bytes = Buffer.from(encoded, "base64");
    const changes = {
      old: statOf(name) ? await hashFile(name, checksum) : null,
      new: newHash(checksum).update(bytes).digest("hex"),
    };
    if (changes.old === changes.new) return unchanged(`File ${name} is in the correct state`);
    const apply = (): Report => {
      ensureParent(name, false);
      replaceFile(name, bytes);
      return { changes, comment: `File ${name} written` };
    };
    return change(changes.old ? changes : {}, apply, `File ${name} would be written`);
  },
});

const { source_hash, source_hash_name, skip_verify, use_etag } = sourceArguments;
const url = text("A salt://, http(s):// or local path.");

export const cached = defineState({
  summary: "Keep a source in the minion's cache, where `cp.is_cached` finds it.",
  args: { name: url, source_hash, source_hash_name, skip_verify, use_etag },
  async plan({ name, ...args }, context) {
    const [shown, own, served] = [withoutCredentials(name), localPath(name), parseSaltUrl(name)];
    const stated = await statedDigest({ url: name }, name, { ...plainFetch, ...args }, context);
    if (isWebUrl(name) && !stated && !args.skip_verify && !args.use_etag)
      return failed(`${shown} cannot be verified. Give source_hash, or set skip_verify: True.`);
    if (own !== undefined) {
      if (!statOf(own)) return lacking(own, context);
      if (stated) await verified(own, own, stated);
      return unchanged(`${own} is on this machine`);
    }
    const copy = str(await call(context, "cp.is_cached", [name]));
    const old = copy ? await hashFile(copy, stated?.algorithm) : null;
    const expected =
      stated?.hex ?? (served && (await context.files.stat(served.path, served.saltenv ?? context.saltenv))?.sha256);
    if (old === expected) return unchanged(`${shown} is cached at ${copy}`);
    const apply = async (): Promise<Report> => {
      const file = await call(context, "cp.cache_file", [name], { source_hash: stated?.hex, use_etag: args.use_etag });
      if (!file) return { result: false, comment: `${shown} was not found.` };
      const now = stated ? (await verified(str(file), shown, stated)) && stated.hex : await hashFile(str(file));
      return { changes: now === old ? {} : { hash: { old, new: now } }, comment: `${shown} is cached at ${str(file)}` };
    };
    return deferred(() => ({ comment: `${shown} would be fetched` }), apply);
  },
});

export const not_cached = defineState({
  summary: "Keep a source out of the minion's cache.",
  args: { name: url },
  async plan({ name }, context) {
    const copy = localPath(name) === undefined ? str(await call(context, "cp.is_cached", [name])) : "";
    if (!copy) return unchanged(`${withoutCredentials(name)} is not cached`);
    const apply = (): Report => {
      fs.rmSync(copy);
      return { comment: `Removed ${copy}` };
    };
    return change({ deleted: true }, apply, `${copy} would be removed`);
  },
});
