import { defineCommand, refused, repeated, toggle, valued } from "../../shared/cli/command.ts";
import { integer } from "../../shared/functions/args.ts";
import { OUTPUT_FLAGS } from "../../shared/output/printer.ts";
import { ARGUMENT_FLAGS, TARGET_FLAGS } from "./flags.ts";

const NO_PYTHON = "A host needs no Python: it is sent the single-file minion.";
const NO_SCAN = "The only kind of roster is flat.";

/** What chooses the hosts, and logs in to them. A key in the roster wins over a flag. */
export const HOST_FLAGS = {
  pcre: TARGET_FLAGS.pcre,
  list: TARGET_FLAGS.list,
  nodegroup: toggle("-N, --nodegroup", "The target is a list in ssh_list_nodegroups"),
  byGrains: refused("-G, --grain, -P, --grain-pcre, -R, --range", "A roster is matched by id: a glob, -E, -L or -N."),
  roster: valued("--roster <kind>", "The kind of roster: flat"),
  rosterFile: valued("--roster-file <file>", "The roster (default: 'roster' in the configuration folder)"),
  maxProcs: valued("--max-procs <count>", "How many hosts to work on at once (default 25)", integer()),
  user: valued("--user <name>", "The user on hosts that name none (default root)"),
  priv: valued("--priv <file>", "The private key for hosts that name none"),
  privPasswd: valued("--priv-passwd <passphrase>", "Its passphrase"),
  passwd: valued("--passwd <password>", "The password for hosts that name none; other users can see it here"),
  askpass: toggle("--askpass", "Ask for that password, or read it from standard input"),
  identitiesOnly: toggle("--identities-only", "Offer no key of the agent's but the one that is named"),
  sudo: toggle("--sudo", "Use sudo on hosts that do not say"),
  sshOption: repeated("--ssh-option <option>", "An option for 'ssh -o', on hosts that name none; may be repeated"),
  acceptNew: toggle("--accept-new", "Trust and record the key of a host that has none recorded"),
  ignoreHostKeys: toggle("-i, --ignore-host-keys", "The same, and go on when a host's key has changed too"),
  noHostKeys: toggle("--no-host-keys", "Neither check nor record hosts' keys"),
  noKeepalive: toggle("--disable-keepalive", "Send no probes to find out that a host has gone silent"),
  keepaliveInterval: valued("--keepalive-interval <seconds>", "The time between probes (default 10)", integer()),
  keepaliveCount: valued("--keepalive-count-max <count>", "How many may go unanswered (default 3)", integer()),
};

export const SSH_FLAGS = {
  raw: toggle("-r, --raw, --raw-shell", "Run a shell command, and copy nothing to the hosts"),
  hosts: toggle("-H, --hosts", "List the roster's hosts, and run nothing"),
  ...HOST_FLAGS,
  wipe: toggle("-w, --wipe", "Leave nothing on the hosts, not even what earlier jobs left"),
  randThinDir: toggle("-W, --rand-thin-dir", "Work in a new folder on each host, and remove it afterwards"),
  static: toggle("-s, --static", "Print all returns as one document, at the end"),
  verbose: toggle("-v, --verbose", "Show the job's id"),
  summary: toggle("--summary", "End with counts of the hosts that returned, failed and did not return"),
  refresh: toggle("--refresh, --refresh-cache", "Use fresh grains and pillar, as every job does"),
  regenThin: toggle("-t, --regen-thin, --thin", "Send the minion again if it has changed, as every job does"),
  extraFilerefs: valued("--extra-filerefs <files>", "Not needed: a host fetches any file as it needs it"),
  ...ARGUMENT_FLAGS,
  ...OUTPUT_FLAGS,
  keyDeploy: refused("--key-deploy", "Use the function ssh.set_auth_key, with --askpass."),
  updateRoster: refused("--update-roster", "Add the host to the roster file."),
  preFlight: refused("--pre-flight", NO_PYTHON),
  python: refused("--python2-bin, --python3-bin, --min-extra-modules, --thin-extra-modules <value>", NO_PYTHON),
  forwards: refused("--remote-port-forwards <ports>", "Use --ssh-option 'RemoteForward PORT HOST:PORT'."),
  scan: refused("--scan-ports, --scan-timeout <value>", NO_SCAN),
  jid: refused("--jid <jid>", "Each job gets an id of its own; -v shows it."),
};

export const sshCommand = defineCommand({
  name: "ssh",
  saltName: "salt-ssh",
  summary: "Run a function over SSH, on hosts of the roster that need no minion",
  words: "[target] [function] [arguments...]",
  flags: SSH_FLAGS,
  examples: ["'*' test.ping --accept-new", "'web*' state.apply nginx test=True", "-L web1,db1 -r 'uptime'"],
  run: async (invocation) => (await import("./ssh.ts")).ssh(invocation),
});

export const BOOTSTRAP_FLAGS = {
  master: valued("--master <host>", "How the hosts reach this master, as HOST or HOST:PORT (default: its name)"),
  label: repeated("--label <name=value>", "A label for each minion; may be repeated"),
  grain: repeated("--grain <name=value>", "A static grain for each minion; a name that is repeated makes a list"),
  ...HOST_FLAGS,
  ...OUTPUT_FLAGS,
};

export const bootstrapCommand = defineCommand({
  name: "bootstrap",
  summary: "Install the minion on hosts of the roster over SSH, and enrol them",
  words: "<target>",
  flags: BOOTSTRAP_FLAGS,
  examples: ["'web*' --master 10.0.0.1 --label role=web", "-L db1,db2 --user admin --sudo --accept-new"],
  run: async (invocation) => (await import("./bootstrap.ts")).bootstrap(invocation),
});
