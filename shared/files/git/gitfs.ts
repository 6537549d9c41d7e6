// Branches and tags as environments of the file server.
import type { Config } from "../../config/config.ts";
import type { Logger } from "../../host/log.ts";
import { fnmatch } from "../../values/fnmatch.ts";
import { compileRegex } from "../../values/regex.ts";
import type { Root, RootSource } from "../folders.ts";
import { Mirror } from "./mirror.ts";
import { type GitfsRemote, gitfsRemotes } from "./remotes.ts";

function isMatch(name: string, pattern: string): boolean {
  try {
    return fnmatch(name, pattern) || Boolean(compileRegex(pattern).fullmatch(name));
  } catch {
    return false; // A glob such as `*-qa` is no regular expression.
  }
}

const isExposed = ({ saltenv_whitelist: only, saltenv_blacklist: never }: GitfsRemote, saltenv: string): boolean =>
  (only.length === 0 || only.some((pattern) => isMatch(saltenv, pattern))) &&
  !never.some((pattern) => isMatch(saltenv, pattern));

function refOf(remote: GitfsRemote, saltenv: string): string | undefined {
  const own = remote.environments.get(saltenv)?.ref ?? remote.all_saltenvs;
  if (own !== undefined) return own;
  if (saltenv === "base") return remote.base;
  return remote.disable_saltenv_mapping ? undefined : saltenv;
}

async function environmentsOf(remote: GitfsRemote, mirror: Mirror): Promise<string[]> {
  const refs = await mirror.names(remote.ref_types);
  const names = refs.flatMap((ref) => {
    const mapped = [...remote.environments].flatMap(([name, settings]) => (settings.ref === ref ? name : []));
    if (ref === remote.base) return ["base", ...mapped];
    return mapped.length || remote.disable_saltenv_mapping ? mapped : ref;
  });
  if (await mirror.commit(remote.base, remote.ref_types)) names.push("base");
  return names.filter((name) => isExposed(remote, name));
}

async function rootOf(remote: GitfsRemote, mirror: Mirror, saltenv: string): Promise<Root[]> {
  const ref = isExposed(remote, saltenv) ? refOf(remote, saltenv) : undefined;
  if (ref === undefined) return [];
  let commit = await mirror.commit(ref, remote.ref_types);
  if (!commit && remote.fallback) commit = await mirror.commit(remote.fallback, remote.ref_types);
  const { root = remote.root, mountpoint = remote.mountpoint } = remote.environments.get(saltenv) ?? {};
  return commit ? [await mirror.root(commit, root, mountpoint)] : [];
}

export function gitfsRoots(config: Config, log: Logger): RootSource {
  const remotes = gitfsRemotes(config).map((remote) => ({ remote, mirror: new Mirror(config, remote, log) }));
  return {
    async environments() {
      const names = await Promise.all(remotes.map(({ remote, mirror }) => environmentsOf(remote, mirror)));
      return [...new Set(names.flat())].sort();
    },
    async roots(saltenv) {
      return (await Promise.all(remotes.map(({ remote, mirror }) => rootOf(remote, mirror, saltenv)))).flat();
    },
  };
}
