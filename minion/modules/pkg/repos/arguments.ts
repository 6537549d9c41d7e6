import {
  type Bound,
  flag,
  keywords,
  listOf,
  optional,
  secret,
  text,
  words,
} from "../../../../shared/functions/args.ts";
import type { Context } from "../../../../shared/functions/context.ts";
import type { Data } from "../../../../shared/values/value.ts";
import { absolutePath } from "../../file/paths.ts";
import { keyIds } from "./apt-keys.ts";

export const locating = {
  ppa: optional(text("Ubuntu and Mint: a Launchpad archive, as `owner/name`, in place of the name.")),
  copr: optional(text("dnf: a COPR project, as `owner/name`, in place of the name.")),
  aptkey: optional(flag("apt: False insists that the key is the repository's own, in its `signed-by` file."), true),
  ppa_auth: optional(secret(text("`user:password` for a private Launchpad archive."))),
  basedir: optional(words("dnf, yum, zypper: the folders of .repo files. Default: the system's.")),
};

export const settings = {
  ...locating,
  enabled: optional(flag("Whether it is in use. Default: True.")),
  disabled: optional(flag("The opposite of `enabled`.")),
  humanname: optional(text("dnf, yum, zypper: its name for people.")),
  file: optional(absolutePath("The file that it is written to. For dnf, yum and zypper, only a .repo file counts.")),
  comments: optional(listOf(text(), "Comments to write beside it.")),
  refresh: optional(flag("apt: refresh the index after a change (default True). zypper: its `autorefresh`.")),
  refresh_db: optional(flag("apt: the older name of `refresh`.")),
  gpgautoimport: optional(flag("zypper: trust its key, and refresh it, after a change."), false),
  clean_file: optional(flag("apt: when it is written, let `file` keep nothing else."), false),
  consolidate: optional(flag("apt: when it is written, take in the other lines of the same repository."), false),
  dist: optional(text("apt: the suite, in place of the line's.")),
  comps: optional(words("apt: the components, in place of the line's.")),
  architectures: optional(words("apt: the architectures, in place of the line's.")),
  signedby: optional(text("apt: the keyring, in place of the line's `signed-by`.")),
  key_url: optional(text("apt: the path or URL of its key, armoured or binary.")),
  key_text: optional(text("apt: its key, armoured.")),
  keyid: optional(keyIds("apt: the ids of its keys, to fetch from `keyserver`.")),
  keyserver: optional(text("apt: such as `hkps://keyserver.ubuntu.com`.")),
  allow_insecure_key: optional(flag("apt: let `key_url` be an http:// address."), true),
  options: keywords(
    "dnf, yum, zypper: any key of a .repo file, such as `baseurl` or `gpgkey`. An empty one is removed.",
  ),
};

export const removal = {
  ...locating,
  file: optional(text("Where it was written. It is removed from every other file too.")),
  keyid: optional(keyIds("apt: remove these keys with it.")),
  keyid_ppa: optional(flag("Remove the Launchpad archive's key with it."), false),
};

export type Locating = Partial<Bound<typeof locating>>;
export type Settings = Bound<typeof settings> & { readonly saltenv?: string };
export type Removal = Bound<typeof removal>;

/** A change to the repositories that is yet to be made. */
export interface Edit {
  readonly changes: Record<string, Data>;
  /** May add to `changes` what only it can know. */
  apply(context: Context): Promise<void>;
  /** What follows once the files are written. */
  afterwards?(context: Context): Promise<unknown>;
}

/** One system's way to keep repositories. A plan gives nothing when all is as wanted. */
export interface Repositories {
  list(where: Locating, context: Context): Data;
  /** Empty if there is none. */
  get(name: string, where: Locating, context: Context): Record<string, Data>;
  planSet(name: string, wanted: Settings, context: Context): Promise<Edit | undefined>;
  planRemoval(name: string, wanted: Removal, context: Context): Edit | undefined;
}
