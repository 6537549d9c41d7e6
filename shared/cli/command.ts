// The vocabulary of a command table. One entry serves both spellings: `minion call` and `salt-call`.
import type { Config, OptionGroup } from "../config/config.ts";
import { UserError } from "../errors.ts";
import { type Arg, text } from "../functions/args.ts";
import type { Keywords } from "../functions/call.ts";
import type { Logger } from "../host/log.ts";

export interface Flag<T = unknown> {
  /** Every name, and a placeholder if it takes a value: `-t, --timeout <seconds>`. */
  readonly spelling: string;
  readonly doc: string;
  readonly role: "toggle" | "valued" | "repeated" | "refused";
  readonly arg?: Arg<unknown>;
  /** Only carries the type. */
  readonly value?: T;
}

export type FlagTable = Readonly<Record<string, Flag>>;
export type Flags<Table extends FlagTable> = { [Name in keyof Table]: Table[Name] extends Flag<infer T> ? T : never };

/** True when given. `--no-color` is a name like any other. */
export const toggle = (spelling: string, doc: string): Flag<boolean> => ({ spelling, doc, role: "toggle" });

/** A flag with a value: text, or what `arg` reads, as in `valued("-t <seconds>", "...", number())`. */
export function valued(spelling: string, doc: string): Flag<string | undefined>;
export function valued<T>(spelling: string, doc: string, arg: Arg<T>): Flag<T | undefined>;
export function valued(spelling: string, doc: string, arg: Arg<unknown> = text()): Flag {
  return { spelling, doc, role: "valued", arg };
}

export const repeated = (spelling: string, doc: string): Flag<string[]> => ({ spelling, doc, role: "repeated" });

/** A flag of Salt's that we lack. It is left out of the help, and refused by name with this reason. */
export const refused = (spelling: string, why: string): Flag<undefined> => ({ spelling, doc: why, role: "refused" });

export interface Invocation<Table extends FlagTable = FlagTable> {
  /** As the user typed it: `salt-call`, or `minion call`. */
  readonly name: string;
  /** The words that are not flags. */
  readonly words: string[];
  readonly flags: Flags<Table>;
  /** Loads the configuration that -c names, with the logging flags and `overrides` over it, and checks its options. */
  load(overrides?: Keywords): Promise<{ config: Config; log: Logger }>;
}

export interface Command<Table extends FlagTable = FlagTable> {
  /** Saltern's words for it: `call`, `keys list`. A command that has only a Salt name leaves it out. */
  readonly name?: string;
  /** The program of Salt's that it also is: `salt-call`. */
  readonly saltName?: string;
  readonly summary: string;
  /** Its words, whose number is checked: `<target> <function> [arguments...]`. */
  readonly words?: string;
  /** Beside -c, -l, --log-file, --version and --help, which all have. One of its own wins over these. */
  readonly flags: Table;
  /** What follows the command's name in each example. */
  readonly examples?: readonly string[];
  /** A daemon warns of every option that has no effect. */
  readonly daemon?: boolean;
  /** Gives the exit status, 0 if none. Keep it short, and `import()` the work: the whole table is loaded at each start. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a command with no `return` succeeded
  run(invocation: Invocation<Table>): Promise<number | void>;
}

export const defineCommand = <const Table extends FlagTable>(command: Command<Table>): Command =>
  command as unknown as Command;

export interface Program {
  readonly role: Config["role"];
  readonly summary: string;
  readonly commands: readonly Command[];
  /** The summary of each first word that several commands share, such as `keys`. */
  readonly families?: Readonly<Record<string, string>>;
  readonly groups: readonly OptionGroup[];
}

/** A failure that ends the command with a status other than 1. */
export class ExitError extends UserError {
  constructor(
    reason: string,
    readonly status: number,
  ) {
    super(reason);
  }
}

/** The status for a command line that makes no sense. */
export const USAGE = 2;
