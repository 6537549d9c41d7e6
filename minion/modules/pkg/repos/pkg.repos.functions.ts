import path from "node:path";
import { UserError } from "../../../../shared/errors.ts";
import { withoutCredentials } from "../../../../shared/files/url.ts";
import { flag, optional, text } from "../../../../shared/functions/args.ts";
import { defineFunction } from "../../../../shared/functions/function.ts";
import { expandGlob } from "../../../../shared/host/glob.ts";
import { managerOf, markStale } from "../system.ts";
import { addKeys, fetchKeys, KEYRINGS, keyIds, removeKey, trustedKeyrings } from "./apt-keys.ts";
import { locating, removal, settings } from "./arguments.ts";
import { repositoriesOf } from "./choose.ts";

const repo = text("For apt, its line. For dnf, yum and zypper, its id.");
const saltenv = optional(text("The environment of a salt:// key."));

export const list_repos = defineFunction({
  summary: "The configured repositories: for apt by address, and otherwise by id.",
  effect: "reads",
  args: { basedir: locating.basedir },
  run: (args, context) => repositoriesOf(context).list(args, context),
});

export const get_repo = defineFunction({
  summary: "One repository's settings; empty if there is none.",
  effect: "reads",
  args: { repo, basedir: locating.basedir, ppa_auth: locating.ppa_auth },
  run: (args, context) => repositoriesOf(context).get(args.repo, args, context),
});

export const mod_repo = defineFunction({
  summary: "Add or change a repository, and give its settings.",
  effect: "idempotent",
  args: { repo, saltenv, ...settings },
  async run(args, context) {
    const repositories = repositoriesOf(context);
    const edit = await repositories.planSet(args.repo, args, context);
    await edit?.apply(context);
    markStale(context);
    await edit?.afterwards?.(context);
    const now = repositories.get(args.repo, args, context);
    const { name } = managerOf(context);
    if (name === "zypper") return now;
    const { file, ...keys } = now;
    return name === "apt" ? { [withoutCredentials(args.repo)]: now } : { [String(file)]: { [args.repo]: keys } };
  },
});

export const del_repo = defineFunction({
  summary: "Remove a repository. A file that is left with none goes too.",
  args: { repo, ...removal },
  async run(args, context) {
    const edit = repositoriesOf(context).planRemoval(args.repo, args, context);
    if (!edit) throw new UserError(`There is no repository '${withoutCredentials(args.repo)}'.`);
    await edit.apply(context);
    markStale(context);
    return `The repository '${withoutCredentials(args.repo)}' was removed.`;
  },
});

const keyring = {
  aptkey: optional(flag("True is for the keys that every repository may use, and False for those in `keydir`."), true),
  keydir: optional(text("The folder of the keyrings."), KEYRINGS),
};

export const add_repo_key = defineFunction({
  summary: "Add a key for apt.",
  effect: "idempotent",
  args: {
    path: optional(text("The key's path or URL.")),
    text: optional(text("The key, armoured.")),
    keyserver: optional(text("The server to fetch `keyid` from.")),
    keyid: optional(keyIds("Its id or fingerprint.")),
    saltenv,
    ...keyring,
    keyfile: optional(text("The keyring's name in `keydir`. Default: the name of `path`.")),
  },
  async run(args, context) {
    if (!args.path && !args.text && !args.keyid) throw new UserError("Give path, text, or keyid with keyserver.");
    const name = args.keyfile ?? (args.path && path.basename(withoutCredentials(args.path)));
    if (!args.aptkey && !name) throw new UserError("With aptkey=False, give keyfile.");
    const file = args.aptkey ? undefined : path.resolve(args.keydir, name ?? "");
    addKeys(await fetchKeys({ ...args, key_url: args.path, key_text: args.text }, file, context), file);
    return true;
  },
});

export const del_repo_key = defineFunction({
  summary: "Remove a key of apt's.",
  args: { name: optional(text("Only a label.")), ...keyring, keyid: keyIds("Its id or fingerprint.") },
  run({ aptkey, keydir, keyid }) {
    const keyrings = aptkey ? trustedKeyrings() : expandGlob(`${keydir}/*`);
    return keyid.filter((id) => removeKey(id, keyrings)).join(",") || false;
  },
});
