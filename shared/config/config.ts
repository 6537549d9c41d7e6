import path from "node:path";
import { type Place, UserError } from "../errors.ts";
import type { ArgTable, Bound } from "../functions/args.ts";
import { type Problem, readArg } from "../functions/bind.ts";
import type { Dict } from "../values/value.ts";

/** A program's configuration. It never changes; a reload makes a new one. */
export interface Config {
  readonly role: "master" | "minion";
  readonly id: string;
  /** A minion that stands for a device, and not for the machine that it runs on. */
  readonly isProxy?: boolean;
  /** The configuration folder. */
  readonly directory: string;
  /** `root_dir`, resolved. */
  readonly root: string;
  /** Every option as the user wrote it, with the command line's over them. */
  readonly written: Dict;
  /** Where each option was written. */
  readonly places: ReadonlyMap<string, Place>;
  /** The options that the program knows, for defaults and warnings. */
  readonly groups?: readonly OptionGroup[];
  /** Takes the place of standard error in the log of a daemon that has gone to the background, and of its workers. */
  readonly stderrFile?: string;
  /** Salt's name for the command that loaded it. Formulas branch on it, as `opts.__cli`. */
  readonly command?: string;
}

const FOLDERS = {
  keys: "etc/saltern/pki",
  data: "var/lib/saltern",
  cache: "var/cache/saltern",
  run: "var/run/saltern",
};

/** One of Saltern's own folders below `root_dir`. It may not exist yet. */
export const ownFolder = ({ root, role, id, isProxy }: Config, which: keyof typeof FOLDERS): string =>
  `${root === "/" ? "" : root}/${FOLDERS[which]}/${isProxy ? `proxy/${id}` : role}`;

/** The static grains. Proxies share a configuration folder, and have a file each. */
export const grainsFile = ({ directory, id, isProxy }: Config): string =>
  path.join(directory, isProxy ? `proxy.d/${id}` : "", "grains");

/** The options of one subject. Exported from a `NAME.options.ts` file, they are known, checked and documented. */
export class OptionGroup<Table extends ArgTable = ArgTable> {
  readonly #read = new WeakMap<Config, Bound<Table>>();

  constructor(
    readonly title: string,
    readonly roles: readonly Config["role"][],
    readonly table: Table,
  ) {}

  read(config: Config): Bound<Table> {
    const known = this.#read.get(config);
    if (known) return known;
    const entries = Object.entries(this.table).map(([name, arg]) => {
      const problems: Problem[] = [];
      const value = readArg(name, arg, config.written.get(name), problems);
      if (problems[0]) throw new UserError(`The option ${problems[0].message}`, config.places.get(name));
      return [name, value];
    });
    const options = Object.fromEntries(entries) as Bound<Table>;
    this.#read.set(config, options);
    return options;
  }
}
