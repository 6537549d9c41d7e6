import path from "node:path";
import type { Config } from "../config/config.ts";
import { expandGlob } from "../host/glob.ts";
import { createLogger, type Logger } from "../host/log.ts";
import { fnmatch, isGlob } from "../values/fnmatch.ts";
import { compileRegex } from "../values/regex.ts";
import type { FileClient } from "./client.ts";
import { fileOptions } from "./files.options.ts";
import { confine, type RootSource, serveFolders } from "./folders.ts";

/** In a table of roots it stands for every environment that has no entry, and in a path for that one's name. */
export const ANY_ENVIRONMENT = "__env__";

function foldersOf(table: ReadonlyMap<string, readonly string[]>, saltenv: string): string[] {
  const own = table.get(saltenv);
  if (own) return own.flatMap((folder) => expandGlob(path.resolve(folder)));
  // The name comes from a minion and goes into a path.
  if (!saltenv || confine(saltenv) !== saltenv || isGlob(saltenv)) return [];
  const patterns = table.get(ANY_ENVIRONMENT) ?? [];
  return patterns.flatMap((folder) => expandGlob(path.resolve(folder.replaceAll(ANY_ENVIRONMENT, () => saltenv))));
}

/** The folders of a `file_roots` or `pillar_roots` table. */
export const tableRoots = (table: ReadonlyMap<string, readonly string[]>, linksMayLeave: boolean): RootSource => ({
  environments: async () => [...table.keys()].filter((name) => name !== ANY_ENVIRONMENT),
  async roots(saltenv) {
    const folders = foldersOf(table, saltenv);
    return folders.map((directory) => ({ directory, bounds: linksMayLeave ? undefined : folders }));
  },
});

/** Loaded on first use, as most sites have no git remote. */
function gitRoots(config: Config, log: Logger): RootSource {
  let loading: Promise<RootSource> | undefined;
  const source = (): Promise<RootSource> => {
    loading ??= import("./git/gitfs.ts").then(({ gitfsRoots }) => gitfsRoots(config, log));
    return loading;
  };
  return {
    environments: async () => (await source()).environments(),
    roots: async (saltenv) => (await source()).roots(saltenv),
  };
}

/** The file server of a master or a masterless minion: `file_roots`, and `gitfs_remotes` if that back end is on. */
export function rootsClient(config: Config, log: Logger = createLogger("warning")): FileClient {
  const options = fileOptions.read(config);
  const regexes = options.file_ignore_regex.map((pattern) => compileRegex(pattern));
  const folders = tableRoots(options.file_roots, options.fileserver_followsymlinks === true);
  const sources = options.fileserver_backend.map((backend) => (backend === "roots" ? folders : gitRoots(config, log)));
  const reported = new Set<string>();
  return serveFolders(sources, {
    isIgnored: (file) =>
      regexes.some((regex) => regex.search(file)) || options.file_ignore_glob.some((glob) => fnmatch(file, glob)),
    onEscape(file) {
      if (reported.has(file)) return;
      reported.add(file);
      log.warning(
        `${file} is not served: a symbolic link leads out of the roots. ` +
          "For file_roots, 'fileserver_followsymlinks: True' allows that.",
      );
    },
    skipLinkedFolders: options.fileserver_followsymlinks === false,
    hideLinks: options.fileserver_ignoresymlinks,
  });
}
