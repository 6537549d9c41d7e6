import {
  type Bound,
  flag,
  integer,
  kind,
  oneOf,
  optional,
  secret,
  text,
  unsupported,
  words,
} from "../../../shared/functions/args.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, isDict } from "../../../shared/values/value.ts";
import { variables } from "../cmd/arguments.ts";

/** A comma before an operator belongs to a version, and one between brackets to the extras. */
const BETWEEN_REQUIREMENTS = /,(?!\s*[<>=!~])(?![^[]*\])/;

export const requirementList = kind("a list of requirements", (value) => {
  const items = typeof value === "string" ? value.split(BETWEEN_REQUIREMENTS) : asList(value);
  const written = items.flatMap((item) => {
    if (!isDict(item)) return str(item ?? "");
    return [...item].map(([name, version]) => `${str(name)}${str(version ?? "").replace(/^(?=\d)/, "==")}`);
  });
  // Salt's users write a semicolon where a comma would have split the list.
  return written.map((one) => one.replace(/;(?=\s*[<>=!~])/g, ",").trim()).filter(Boolean);
});

const optionList = kind("a list of options, each alone or as `option: value`", (value) =>
  asList(value).flatMap((item) => (isDict(item) ? [...item].flat() : [item]).map((word) => str(word))),
);

export const gone = unsupported("pip no longer has this option.");
export const binEnv = optional(
  text("A virtual environment, or the pip or python to use. Default: the system's python3."),
);
export const user = optional(text("The user to run it as."));
export const cwd = optional(text("The folder to run it in."));
export const envVars = optional(secret(variables("More environment variables.")));
export const requirements = optional(words("Requirements files: paths, URLs or salt:// names."), []);
export const useVt = optional(flag("Log pip's output at the level `info`."), false);

export const where = { bin_env: binEnv, user, cwd };

export const connection = {
  log: optional(text("A file for pip's own log.")),
  proxy: optional(secret(text("An HTTP proxy, as `[user:password@]host:port`."))),
  timeout: optional(integer("Seconds to wait for a server.")),
};

/** Those that `virtualenv.managed` has under the same names. */
export const indexOptions = {
  index_url: optional(secret(text("The index to use in place of PyPI."))),
  extra_index_url: optional(secret(words("More indexes.")), []),
  find_links: optional(words("Folders or pages that list package files."), []),
  no_index: optional(flag("Use only `find_links`."), false),
  pre_releases: optional(flag("Take pre-releases too."), false),
  no_deps: optional(flag("Leave out dependencies."), false),
  no_binary: optional(words("Packages to build from source, or `:all:`."), []),
  trusted_host: optional(words("Hosts to use without valid HTTPS."), []),
  cert: optional(text("A file of certificate authorities.")),
  extra_args: optional(optionList("More options for `pip install`."), []),
  env_vars: envVars,
  use_vt: useVt,
  use_wheel: gone,
  no_use_wheel: gone,
  process_dependency_links: gone,
  ...connection,
};

export const existsAction = optional(
  oneOf(["s", "i", "w", "b", "a"], "For a path that exists: switch, ignore, wipe, back up or abort."),
);

export const installOptions = {
  pkgs: optional(requirementList("Requirements, such as `django >= 4, < 5`, paths or URLs.")),
  requirements,
  ...where,
  editable: optional(words("Folders or repositories to install in development mode."), []),
  target: optional(text("A folder to install into.")),
  source: optional(text("The folder that editable repositories are checked out in.")),
  upgrade: optional(flag("Move to the newest version that is allowed."), false),
  force_reinstall: optional(flag("Install again on every run."), false),
  ignore_installed: optional(flag("Install over what is there, on every run."), false),
  exists_action: existsAction,
  install_options: optional(words("Options for `setup.py install`, for a pip before 23.1."), []),
  global_options: optional(words("Options for `setup.py`."), []),
  no_cache_dir: optional(flag("Use no cache."), false),
  cache_dir: optional(text("The folder of the cache.")),
  ...indexOptions,
  mirrors: gone,
  repo: unsupported("give the repository's URL as `name` or `editable`."),
  build: gone,
  download: gone,
  no_install: gone,
  no_download: gone,
  allow_all_external: gone,
  allow_external: gone,
  allow_unverified: gone,
};

export const INSTALL_ALIASES = { pip_bin: "bin_env", download_cache: "cache_dir" };

export type PipOptions = Partial<Bound<typeof installOptions>> & { readonly saltenv?: string };
