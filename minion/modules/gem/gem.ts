import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, optional, secret, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { accountOf } from "../../../shared/host/accounts.ts";
import { which } from "../../../shared/host/exec.ts";
import { checkName } from "../pkg/arguments.ts";
import { tool } from "../pkg/managers/manager.ts";

export const ruby = optional(text("With rvm or rbenv, the Ruby to use."));
export const gemBin = optional(text("The gem program. Default: rvm's, rbenv's, or the system's."));
export const user = optional(text("The user to run it as."));

export const installOptions = {
  version: optional(text("Such as `1.2.3`, `>= 1.2` or `~> 1.2`.")),
  rdoc: optional(flag("Make RDoc documentation."), false),
  ri: optional(flag("Make RI documentation."), false),
  pre_releases: optional(flag("Take pre-releases too."), false),
  proxy: optional(secret(text("An HTTP proxy."))),
  source: optional(secret(text("One more gem server."))),
};

export interface Ruby {
  readonly ruby?: string;
  readonly gem_bin?: string;
  readonly user?: string;
}

function launcher({ ruby, gem_bin, user }: Ruby): { argv: string[]; env?: Record<string, string | undefined> } {
  if (gem_bin) return { argv: [gem_bin] };
  const home = user && user !== "root" ? accountOf(user)?.home : undefined;
  const [rvm, rbenv] = ["rvm", "rbenv"].map((name) =>
    [...(home ? [`${home}/.${name}`] : []), `/usr/local/${name}`].find((root) => which(`${root}/bin/${name}`)),
  );
  if (rvm) return { argv: [`${rvm}/bin/rvm`, ruby ?? "default", "do", "gem"] };
  if (rbenv) return { argv: [`${rbenv}/bin/rbenv`, "exec", "gem"], env: { RBENV_ROOT: rbenv, RBENV_VERSION: ruby } };
  if (ruby) throw new UserError(`'ruby: ${ruby}' needs rvm or rbenv, and neither is installed. Give gem_bin instead.`);
  return { argv: ["gem"] };
}

export async function gem(words: readonly string[], where: Ruby, context: Context, accept = [0]): Promise<string> {
  const { argv, env } = launcher(where);
  return (await tool(context, [...argv, ...words], { env, user: where.user, cwd: "/", accept })).stdout.trim();
}

export async function listGems(prefix: string, where: Ruby, context: Context): Promise<Map<string, string[]>> {
  const rows = (await gem(["list", "--local", ...(prefix ? [checkName(prefix)] : [])], where, context)).matchAll(
    /^(\S+) \((.+)\)/gm,
  );
  return new Map([...rows].map(([, name = "", versions = ""]) => [name, versions.split(", ")]));
}

export function installGems(
  names: readonly string[],
  args: Ruby & Bound<typeof installOptions>,
  context: Context,
): Promise<string> {
  const documents = [...(args.rdoc ? ["rdoc"] : []), ...(args.ri ? ["ri"] : [])];
  const options = [
    documents.length ? `--document=${documents.join(",")}` : "--no-document",
    ...(args.version ? ["--version", args.version] : []),
    ...(args.pre_releases ? ["--prerelease"] : []),
    ...(args.proxy ? ["--http-proxy", args.proxy] : []),
    ...(args.source ? ["--source", args.source] : []),
  ];
  return gem(["install", ...names.map(checkName), ...options], args, context);
}

export const uninstallGems = (names: readonly string[], where: Ruby, context: Context): Promise<string> =>
  gem(["uninstall", ...names.map(checkName), "--all", "--executables"], where, context);

export async function listSources(where: Ruby, context: Context): Promise<string[]> {
  return (await gem(["sources", "--list"], where, context)).split("\n").filter((line) => line.includes("://"));
}
