// What apt, dnf, zypper and apk each do in their own way.
import fs from "node:fs";
import { UserError } from "../../../../shared/errors.ts";
import { withoutCredentials } from "../../../../shared/files/url.ts";
import { call } from "../../../../shared/functions/call.ts";
import type { Context } from "../../../../shared/functions/context.ts";
import type { ExecOptions, ExecResult } from "../../../../shared/host/exec.ts";
import { type Data, truthy } from "../../../../shared/values/value.ts";
import type { Options } from "../arguments.ts";
import type { Ordering } from "../versions.ts";

/** Names with their versions, the oldest first. */
export type Versions = Map<string, string[]>;

export interface Inventory {
  readonly installed: Versions;
  /** dpkg: removed but for their configuration files. */
  readonly leftovers?: Versions;
  /** dpkg: unpacked or half configured. */
  readonly unfinished?: Versions;
  /** dpkg: the names that have each selection, such as `hold` or `purge`. */
  readonly selections?: Map<string, string[]>;
}

export interface Offer {
  /** The version that an install with no version would take. */
  readonly candidate?: string;
  readonly versions: string[];
}

export interface Target {
  readonly name: string;
  /** An exact one. */
  readonly version?: string;
  /** Whether that version was chosen for being the newest. */
  readonly newest?: boolean;
  readonly file?: string;
  /** How it stands to what is installed, where that needs another command or option. */
  readonly step?: "downgrade" | "reinstall";
}

export interface Holds {
  /** What `changes` calls a package that is not held. */
  readonly released: string;
  list(context: Context): Promise<string[]>;
  set(names: readonly string[], held: boolean, context: Context): Promise<void>;
}

export type Details = Record<string, string | number>;

export interface Manager {
  readonly name: "apt" | "dnf" | "zypper" | "apk";
  readonly compare: Ordering;
  /** Of its package files. */
  readonly extension: string;
  /** Where it keeps what it downloaded. */
  readonly caches: readonly string[];
  readonly holds?: Holds;
  normalize(name: string, context: Context): string;
  /** The files that change whenever a package does. */
  database(context: Context): Promise<string[]>;
  inventory(context: Context): Promise<Inventory>;
  /** For each name that an installed package provides, that package. */
  providers(names: readonly string[], context: Context): Promise<Map<string, string>>;
  /** What the repositories have of these names. */
  offers(names: readonly string[], options: Options, context: Context): Promise<Map<string, Offer>>;
  upgrades(options: Options, context: Context): Promise<Map<string, string>>;
  refresh(options: Options & { readonly failhard?: boolean }, context: Context): Promise<Data>;
  install(targets: readonly Target[], options: Options, context: Context): Promise<void>;
  remove(targets: readonly Target[], purge: boolean, options: Options, context: Context): Promise<void>;
  upgrade(options: Options, context: Context): Promise<void>;
  /** The packages that were installed for others, which no longer need them. */
  unneeded?(context: Context): Promise<string[]>;
  describe(file: string, context: Context): Promise<{ name: string; version: string }>;
  owner(path: string, context: Context): Promise<string>;
  files(name: string, context: Context): Promise<string[]>;
  details(names: readonly string[], context: Context): Promise<Map<string, Details>>;
}

export const lines = (output: string): string[] => output.split("\n").filter((line) => line.trim());

export function addTo(versions: Versions, name: string, version: string): void {
  const known = versions.get(name);
  if (!known) versions.set(name, [version]);
  else if (!known.includes(version)) known.push(version);
}

/** For a manager that takes the newest of what there is. */
export const newestOffers = (versions: Versions, compare: Ordering): Map<string, Offer> =>
  new Map([...versions].map(([name, all]) => [name, { versions: all.sort(compare), candidate: all.at(-1) }]));

export interface ToolOptions extends Pick<ExecOptions, "env" | "input" | "user" | "cwd"> {
  /** The exit statuses that mean success. Default: 0 alone. */
  readonly accept?: readonly number[] | "any";
}

/** What a tool said of its failure: its errors, and the end of its output, where the cause often stands. */
export function complaint(program: string, { status, stdout, stderr }: ExecResult): UserError {
  const said = [...lines(stdout).slice(-12), ...lines(stderr)].join("\n");
  return new UserError(`${program} ended with status ${status}:\n${withoutCredentials(said)}`);
}

/** Runs a tool untranslated, so that its output can be read. */
export async function tool(context: Context, argv: readonly string[], options: ToolOptions = {}): Promise<ExecResult> {
  const { accept = [0], env, ...rest } = options;
  const untranslated = { LC_ALL: "C.UTF-8", LANGUAGE: "C", ...env };
  const result = await context.exec(argv, { ...rest, env: untranslated, signal: context.job.signal });
  if (accept === "any" || accept.includes(result.status)) return result;
  throw complaint(argv[0] === "systemd-run" ? (argv[SCOPE.length] ?? "") : (argv[0] ?? ""), result);
}

const SCOPE = ["systemd-run", "--scope", "--quiet", "--description=Saltern package transaction"];

/** Under systemd it gets a scope of its own, so that it outlives a restart of the minion by one of its packages. */
export async function transaction(context: Context, argv: readonly string[], options: ToolOptions): Promise<void> {
  const canScope = process.getuid?.() === 0 && fs.existsSync("/run/systemd/system");
  const scoped = canScope && (await isScopeWanted(context));
  await tool(context, scoped ? [...SCOPE, ...argv] : argv, options);
}

const isScopeWanted = async (context: Context): Promise<boolean> =>
  truthy(await call(context, "config.get", ["systemd.scope", true]));

/** How long a package manager waits for another to finish. */
export const LOCK_SECONDS = 600;
