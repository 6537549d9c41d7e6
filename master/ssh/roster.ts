// Salt's flat roster: a file, rendered like an SLS, that maps each id to the way to its host.
import fs from "node:fs";
import path from "node:path";
import type { Config } from "../../shared/config/config.ts";
import { type Place, UserError } from "../../shared/errors.ts";
import * as arg from "../../shared/functions/args.ts";
import { tryBind } from "../../shared/functions/bind.ts";
import type { Context } from "../../shared/functions/context.ts";
import type { Target } from "../../shared/functions/fleet.ts";
import { readIfThere } from "../../shared/host/atomic.ts";
import { isMinionId } from "../../shared/protocol/messages.ts";
import { renderSls } from "../../shared/render/pipeline.ts";
import { compileTarget } from "../../shared/targeting/target.ts";
import { merge } from "../../shared/values/merge.ts";
import { didYouMean } from "../../shared/values/nearest.ts";
import { str } from "../../shared/values/repr.ts";
import { type Dict, isDict, toDict, typeName, type Value } from "../../shared/values/value.ts";
import { sshOptions } from "./ssh.options.ts";

const { optional, secret, text, flag, dict, unsupported } = arg;

const matching = (type: string, pattern: RegExp): arg.Arg<string> =>
  arg.kind(type, (value) => pattern.exec(arg.readAs(text(), value) ?? "")?.[0])();

const upTo = (most: number): arg.Arg<number> =>
  arg.kind(`a whole number from 1 to ${most}`, (value) => {
    const found = arg.readAs(arg.integer(), value) ?? 0;
    return found >= 1 && found <= most ? found : undefined;
  })();

// ssh puts both names into a ProxyCommand, which a shell reads.
const hostName = matching("a host name or an address", /^[\w:][\w.:%-]*$/);
const userName = matching("a user name", /^[\p{L}\d_][\p{L}\d_.@\\-]*$/u);
const oneLine = secret(matching("one line of text", /^[^\r\n\0]*$/));
const PREPARES_PYTHON = "a host needs no Python. Prepare it with 'master ssh --raw' if it needs anything else.";

const KEYS = {
  host: hostName,
  user: userName,
  port: optional(upTo(65_535)),
  priv: optional(text()),
  priv_passwd: optional(oneLine),
  passwd: optional(oneLine),
  sudo: flag(),
  sudo_user: optional(userName),
  timeout: upTo(86_400),
  ssh_options: optional(arg.listOf(text()), []),
  identities_only: flag(),
  minion_opts: optional(secret(dict()), new Map()),
  grains: optional(dict(), new Map()),
  thin_dir: matching("an absolute path", /^\/[^\n\0]*$/),
  tty: unsupported("jobs need a channel that passes every byte. Turn off sudo's requiretty for this user."),
  cmd_umask: unsupported("jobs run under the umask 022. Give `umask` to the states that need another."),
  ssh_pre_flight: unsupported(PREPARES_PYTHON),
  ssh_pre_flight_args: unsupported(PREPARES_PYTHON),
  set_path: unsupported(PREPARES_PYTHON),
  mine_functions: unsupported("the mine belongs to minions that have a key."),
  remote_port_forwards: unsupported("put RemoteForward in ssh_options."),
  winrm: unsupported("hosts must run Linux."),
};

const FIXED_OPTIONS = ["id", "root_dir", "file_client", "master_type"];

/** Its `minion_opts` hold `ssh_minion_opts` and its grains too. */
export type Host = arg.Bound<typeof KEYS> & { readonly id: string };

/** A tree that comes from Salt has this key on its hosts already. */
function saltsKey({ root, written }: Config): string | undefined {
  const file = path.join(root, str(written.get("pki_dir") ?? "etc/salt/pki/master"), "ssh/salt-ssh.rsa");
  return fs.existsSync(file) ? file : undefined;
}

function defaultsOf(config: Config): Dict {
  const options = sshOptions.read(config);
  const general = toDict({
    user: options.ssh_user,
    port: options.ssh_port,
    priv: options.ssh_priv ?? saltsKey(config),
    priv_passwd: options.ssh_priv_passwd,
    passwd: options.ssh_passwd,
    sudo: options.ssh_sudo,
    sudo_user: options.ssh_sudo_user || undefined,
    timeout: options.ssh_timeout,
    ssh_options: options.ssh_options,
    identities_only: options.ssh_identities_only,
    thin_dir: options.thin_dir,
  });
  return new Map([...general, ...options.roster_defaults]);
}

export class Roster {
  private constructor(
    private readonly config: Config,
    readonly file: string,
    private readonly entries: ReadonlyMap<string, Value>,
    private readonly placeOf: (id: string, key?: string) => Place,
  ) {}

  static async read(context: Context): Promise<Roster> {
    const { config } = context;
    const { roster, roster_file } = sshOptions.read(config);
    if (roster !== "flat") {
      const why = `The roster kind '${roster}' is not supported: only 'flat' is. A template in the roster file can build its entries.`;
      throw new UserError(why, config.places.get("roster"));
    }
    const file = path.resolve(config.directory, roster_file || "roster");
    const source = fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? readIfThere(file) : undefined;
    if (!source) throw new UserError(`There is no roster file ${file}. Write one, or name it with --roster-file.`);
    const { data, places } = await renderSls(context, { source, path: file });
    const all = data ?? new Map();
    if (!isDict(all)) throw new UserError(`A roster maps ids to hosts; this is a ${typeName(all)}.`, { file });
    const entries = new Map([...all].map(([id, entry]) => [str(id), entry]));
    return new Roster(config, file, entries, (id, key) => {
      const entry = entries.get(id);
      return (key && isDict(entry) && places.of(entry, key)) || places.of(all, id) || { file };
    });
  }

  /** The hosts that a target names, by id. An entry is checked only when it is named. */
  match({ expression, type }: Target): Host[] {
    if (type === "nodegroup") return this.match({ expression: this.#nodegroup(str(expression)), type: "list" });
    if (!["glob", "pcre", "list"].includes(type)) {
      throw new UserError(`A roster is matched by glob, pcre, list or nodegroup, and not by ${type}.`);
    }
    const matches = compileTarget({ expression, type });
    const ids = [...this.entries.keys()].filter((id) => matches({ id }));
    return ids.sort().map((id) => this.host(id));
  }

  host(id: string): Host {
    const fail = (why: string, key?: string): never => {
      throw new UserError(`The host '${id}': ${why}`, this.placeOf(id, key));
    };
    const written = this.entries.get(id);
    if (written === undefined) return fail("it is not in the roster.");
    if (!isMinionId(id)) fail("an id holds none of / \\ , * ? [ ], and starts with no dot or blank.");
    const entry = typeof written === "string" ? toDict({ host: written }) : (written ?? new Map());
    if (!isDict(entry)) return fail(`give an address or a mapping, not a ${typeName(entry)}.`);
    const { bound, problems } = tryBind(
      { args: KEYS },
      [],
      new Map([["host", id], ...defaultsOf(this.config), ...entry]),
    );
    const [{ kind, argument, message } = {}] = problems;
    if (kind === "unknown") {
      fail(`there is no roster key '${argument}'.${didYouMean(argument ?? "", Object.keys(KEYS))}`, argument);
    } else if (message) fail(message, argument);
    const layers = [sshOptions.read(this.config).ssh_minion_opts, bound.minion_opts, toDict({ grains: bound.grains })];
    const options = layers.reduce((below, over) => merge(below, over, { strategy: "recurse" }));
    const fixed = FIXED_OPTIONS.find((name) => options.has(name));
    if (fixed) fail(`minion_opts cannot set '${fixed}'.`, "minion_opts");
    return { ...bound, id, minion_opts: options };
  }

  #nodegroup(name: string): string[] {
    const groups = sshOptions.read(this.config).ssh_list_nodegroups;
    const ids = groups.get(name);
    if (!ids) throw new UserError(`There is no '${name}' in ssh_list_nodegroups.${didYouMean(name, groups.keys())}`);
    return ids;
  }
}
