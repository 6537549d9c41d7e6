import { OptionGroup } from "../../config/config.ts";
import {
  type ArgTable,
  anyValue,
  flag,
  listOf,
  number,
  oneOf,
  optional,
  secret,
  text,
  unsupported,
} from "../../functions/args.ts";

// Each setting can be given for all remotes, with a prefix, and under a single remote, without.
const remoteSettings = {
  base: optional(text("The branch or tag that is the environment `base`."), "master"),
  root: optional(text("The folder of the repository that is served."), ""),
  fallback: optional(text("The branch or tag to use when the one asked for does not exist.")),
  update_interval: optional(number("Seconds after which the next read fetches again."), 60),
  ssl_verify: optional(flag("Check the server's certificate."), true),
  user: optional(text("The user for HTTPS.")),
  password: optional(secret(text("The password or token for HTTPS."))),
  insecure_auth: optional(flag("Allow the password to be sent over plain HTTP."), false),
  privkey: optional(text("The path of the SSH key.")),
  pubkey: optional(text("Not needed: ssh derives it from the private key.")),
  passphrase: secret(unsupported("use a key without one, or an ssh-agent.")),
  refspecs: optional(listOf(text(), "What is fetched."), [
    "+refs/heads/*:refs/remotes/origin/*",
    "+refs/tags/*:refs/tags/*",
  ]),
};

export const gitfsSettings = {
  ...remoteSettings,
  mountpoint: optional(text("The folder below salt:// at which the files appear."), ""),
  ref_types: optional(listOf(oneOf(["branch", "tag", "sha"]), "What can be an environment."), ["branch", "tag", "sha"]),
  saltenv: optional(listOf(anyValue(), "Environments with a `ref`, `root` or `mountpoint` of their own."), []),
  saltenv_whitelist: optional(listOf(text(), "Serve only environments that match a glob or expression here."), []),
  saltenv_blacklist: optional(listOf(text(), "Serve no environment that matches a glob or expression here."), []),
  disable_saltenv_mapping: optional(flag("Serve only `base` and the environments named under `saltenv`."), false),
};

export const gitPillarSettings = {
  ...remoteSettings,
  branch: optional(text("The branch of a remote that names none."), "master"),
  env: optional(text("The pillar environment, in place of the branch's name.")),
};

type Prefixed<Prefix extends string, Table> = { [Name in keyof Table & string as `${Prefix}${Name}`]: Table[Name] };

const prefixed = <Prefix extends string, Table extends ArgTable>(
  prefix: Prefix,
  table: Table,
): Prefixed<Prefix, Table> =>
  Object.fromEntries(Object.entries(table).map(([name, arg]) => [prefix + name, arg])) as Prefixed<Prefix, Table>;

const provider = optional(text("Has no effect: the system's git is always used."));

export const gitfsOptions = new OptionGroup("Files from git", ["master", "minion"], {
  gitfs_remotes: optional(listOf(anyValue(), "Repositories: each a URL, or a URL with a list of settings."), []),
  ...prefixed("gitfs_", { ...gitfsSettings, provider }),
});

export const gitPillarOptions = new OptionGroup("Pillar from git", ["master", "minion"], {
  git_pillar_includes: optional(flag("Let a repository include the files of the others in its environment."), true),
  ...prefixed("git_pillar_", { ...gitPillarSettings, provider }),
});
