// The arguments that every state takes, and that the engine acts on.

/** Those that make a state wait for others, in the order that the others are run in. */
export const REQUISITES = [
  "require",
  "require_any",
  "watch",
  "watch_any",
  "prereq",
  "onfail",
  "onfail_any",
  "onfail_all",
  "onchanges",
  "onchanges_any",
] as const;

export type Requisite = (typeof REQUISITES)[number];

/** Why one state waits for another. */
export type Need = Requisite | "prerequired" | "reference";

/** `extend` adds to these, and replaces every other argument. */
export const ADDITIVE: ReadonlySet<string> = new Set([...REQUISITES, "prerequired", "listen"]);

/** Those that change other declarations, or copy from them, before anything runs. */
export const REWRITING: ReadonlySet<string> = new Set(
  "require_in watch_in onfail_in onchanges_in prereq prereq_in use use_in".split(" "),
);

export const GUARDS = ["onlyif", "unless", "creates"] as const;

/** The arguments of a state that its `onlyif` and `unless` commands are run with. */
export const GUARD_SETTINGS = "cwd root runas env prepend_path timeout success_retcodes shell".split(" ");

export const ENGINE_ARGUMENTS: ReadonlySet<string> = new Set([
  ...ADDITIVE,
  ...REWRITING,
  ...GUARDS,
  ..."listen_in onfail_stop check_cmd cmd_opts_exclude failhard retry order parallel aggregate fire_event".split(" "),
  ..."name names saltenv runas umask reload_modules force_reload_modules reload_grains reload_pillar".split(" "),
]);

/** What the compiler adds to a state. No definition is given these. */
export const isBookkeeping = (key: string): boolean =>
  key.startsWith("__") || key === "state" || key === "fun" || key === "name_order";

/** Salt refuses an unknown argument to these, and lets it pass everywhere else. Trees that work lean on both. */
const STRICT = new Set(
  `alternatives environ grains group host ini kmod locale ssh_known_hosts sysctl timezone user
  cron.present cron.env_present cron.env_absent git.present git.cloned pip.removed pip.uptodate ssh_auth.absent
  file.append file.blockreplace file.cached file.comment file.decode file.keyvalue file.line file.mknod file.not_cached
  file.prepend file.pruned file.replace file.retention_schedule file.touch file.uncomment
  iptables.chain_present iptables.chain_absent mount.swap mount.fstab_present mount.fstab_absent
  service.masked service.unmasked test.check_pillar test.configurable_test_state`.split(/\s+/),
);

export const refusesUnknownArguments = (name: string): boolean =>
  STRICT.has(name) || STRICT.has(name.slice(0, name.indexOf(".")));
