// Runs pip, and tells what it changed.
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { withoutCredentials } from "../../../shared/files/url.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { type ExecResult, which } from "../../../shared/host/exec.ts";
import { isFolder } from "../file/paths.ts";
import { complaint, lines, tool } from "../pkg/managers/manager.ts";
import type { PipOptions } from "./arguments.ts";
import { canonical, projectOf, withRequirements } from "./requirements.ts";

function launcher(binEnv?: string): string[] {
  if (!binEnv) return ["python3", "-m", "pip"];
  const candidates = isFolder(binEnv) ? ["bin/python", "python"].map((name) => path.resolve(binEnv, name)) : [binEnv];
  const found = candidates.map((file) => which(file)).find(Boolean);
  if (!found) throw new UserError(`bin_env: ${binEnv} is neither a virtual environment nor a program.`);
  return path.basename(found).includes("python") ? [found, "-m", "pip"] : [found];
}

/** It fails only if pip cannot be started. */
export async function tryPip(words: readonly string[], options: PipOptions, context: Context): Promise<ExecResult> {
  const { bin_env, user, cwd, proxy } = options;
  const env = {
    PIP_DISABLE_PIP_VERSION_CHECK: "1",
    PIP_NO_INPUT: "1",
    ...(bin_env && isFolder(bin_env) && { VIRTUAL_ENV: bin_env }),
    // These may hold passwords, which a command line would show to every user.
    ...(proxy && proxy !== "False" && { PIP_PROXY: proxy }),
    ...(options.index_url && { PIP_INDEX_URL: options.index_url }),
    ...(options.extra_index_url?.length && { PIP_EXTRA_INDEX_URL: options.extra_index_url.join(" ") }),
    ...options.env_vars,
  };
  const result = await tool(context, [...launcher(bin_env), ...words], { env, user, cwd: cwd ?? "/", accept: "any" });
  if (options.use_vt) context.log.info(withoutCredentials(result.stdout));
  return result;
}

export async function pip(words: readonly string[], options: PipOptions, context: Context): Promise<string> {
  const result = await tryPip(words, options, context);
  if (result.status !== 0) throw complaint("pip", result);
  return result.stdout;
}

export interface Listed {
  readonly name: string;
  readonly version: string;
  readonly latest_version?: string;
  readonly latest_filetype?: string;
}

export async function listPackages(options: PipOptions, context: Context, ...more: string[]): Promise<Listed[]> {
  const where = options.target ? ["--path", options.target] : [];
  const output = await pip(["list", "--format=json", ...where, ...more], { ...options, use_vt: false }, context);
  return JSON.parse(lines(output).findLast((line) => line.startsWith("[")) ?? "[]");
}

/** By their canonical names. */
export const installedVersions = async (options: PipOptions, context: Context): Promise<Map<string, string>> =>
  new Map((await listPackages(options, context)).map(({ name, version }) => [canonical(name), version]));

export const freeze = async (options: PipOptions, context: Context): Promise<string[]> =>
  lines(await pip(["freeze", "--all"], options, context));

const SWITCHES = {
  upgrade: "--upgrade",
  force_reinstall: "--force-reinstall",
  ignore_installed: "--ignore-installed",
  no_deps: "--no-deps",
  no_index: "--no-index",
  no_cache_dir: "--no-cache-dir",
  pre_releases: "--pre",
  log: "--log",
  timeout: "--timeout",
  find_links: "--find-links",
  no_binary: "--no-binary",
  trusted_host: "--trusted-host",
  cert: "--cert",
  target: "--target",
  source: "--src",
  cache_dir: "--cache-dir",
  exists_action: "--exists-action",
  install_options: "--install-option",
  global_options: "--global-option",
  editable: "--editable",
} as const;

function switchesOf(options: PipOptions): string[] {
  return Object.entries(SWITCHES).flatMap(([key, name]) => {
    const value = options[key as keyof typeof SWITCHES];
    return value === true ? [name] : [value || []].flat().map((one) => `${name}=${one}`);
  });
}

export function runPip(command: readonly string[], options: PipOptions, context: Context): Promise<ExecResult> {
  const { pkgs = [], extra_args = [] } = options;
  pkgs.forEach(projectOf);
  if (options.no_index && (options.index_url || options.extra_index_url?.length)) {
    throw new UserError("Give no_index, or index_url and extra_index_url, not both.");
  }
  return withRequirements(options, context, (files) =>
    tryPip([...command, ...switchesOf(options), ...extra_args, ...files, ...pkgs], options, context),
  );
}

/** What an install would install, by canonical name. Undefined if pip cannot say: before 22.2 it has no dry run. */
export async function wouldInstall(options: PipOptions, context: Context): Promise<Map<string, string> | undefined> {
  // A dry run still checks out what is editable.
  if (options.editable?.length) return undefined;
  const quiet = { ...options, no_cache_dir: true, cache_dir: undefined, log: undefined };
  const { status, stdout } = await runPip(["install", "--dry-run", "--quiet", "--report=-"], quiet, context);
  const start = stdout.search(/^\{/m);
  if (status !== 0 || start < 0) return undefined;
  const report: { install: { metadata: Listed }[] } = JSON.parse(stdout.slice(start));
  const all = new Map(report.install.map(({ metadata }) => [canonical(metadata.name), metadata.version]));
  if (!options.target) return all;
  // pip does not look at what a target folder holds.
  const have = await installedVersions(options, context);
  return new Map([...all].filter(([name, version]) => have.get(name) !== version));
}

export interface Installed {
  /** The new versions, by canonical name. */
  readonly changed: Map<string, string>;
  readonly after: Map<string, string>;
  readonly error?: string;
}

export async function installPackages(
  options: PipOptions,
  before: ReadonlyMap<string, string>,
  context: Context,
): Promise<Installed> {
  const result = await runPip(["install"], options, context);
  const after = await installedVersions(options, context);
  const said = /^Successfully installed (.*)/m.exec(result.stdout)?.[1]?.split(" ") ?? [];
  const again =
    options.target && !options.force_reinstall ? [] : said.map((word) => canonical(word.replace(/-[^-]*$/, "")));
  const changed = new Map([...after].filter(([name, version]) => before.get(name) !== version || again.includes(name)));
  return { changed, after, error: result.status === 0 ? undefined : complaint("pip", result).message };
}

/** Upgrades all that is outdated. */
export async function upgradeAll(
  options: PipOptions,
  context: Context,
): Promise<{ changes: Map<string, { old: string; new: string }>; error?: string }> {
  const outdated = await listPackages(options, context, "--outdated");
  if (!outdated.length) return { changes: new Map() };
  const before = await installedVersions(options, context);
  const { changed, error } = await installPackages(
    { ...options, pkgs: outdated.map(({ name }) => name), upgrade: true },
    before,
    context,
  );
  return {
    changes: new Map([...changed].map(([name, now]) => [name, { old: before.get(name) ?? "", new: now }])),
    error,
  };
}
