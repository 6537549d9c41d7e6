import path from "node:path";
import { MASK } from "../functions/secrets.ts";
import { type Data, type Dict, toDict, toValue } from "../values/value.ts";
import { type Config, ownFolder } from "./config.ts";

const made = new WeakMap<Config, Dict>();

/** Salt's defaults for options that templates read and that no group gives a default. */
const USUAL = {
  test: false,
  saltenv: null,
  pillarenv: null,
  renderer: "jinja|yaml",
  hash_type: "sha256",
  state_top: "top.sls",
  file_roots: { base: ["/srv/salt"] },
  pillar_roots: { base: ["/srv/pillar"] },
  transport: "ws",
  user: "root",
};

function build(config: Config): Dict {
  const options = toDict(USUAL);
  for (const group of config.groups ?? []) {
    if (!group.roles.includes(config.role)) continue;
    for (const [name, { fallback }] of Object.entries(group.table)) {
      if (fallback !== undefined) options.set(name, toValue(fallback as Data));
    }
  }
  if (config.role === "master") options.set("file_client", "local");
  const facts = toDict({
    id: config.id,
    root_dir: config.root,
    config_dir: config.directory,
    conf_file: path.join(config.directory, config.isProxy ? "proxy" : config.role),
    cachedir: ownFolder(config, "cache"),
    pki_dir: ownFolder(config, "keys"),
    sock_dir: ownFolder(config, "run"),
    __role: config.role,
    __cli: config.command ?? `salt-${config.role}`,
  });
  // The URL of a master's store may hold its password, and no template has a use for it.
  if (config.role === "master" && String(config.written.get("store")).includes("://")) facts.set("store", MASK);
  return new Map([...options, ...toDict(config.written), ...facts]);
}

/** Every option, as written or by default: templates' `opts`, and what `config.get` looks in. Shared: do not change it. */
export function optionsDict(config: Config): Dict {
  const options = made.get(config) ?? build(config);
  made.set(config, options);
  return options;
}
