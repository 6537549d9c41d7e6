// For the runners `fileserver.update` and `git_pillar.update`.
import type { Config } from "../../config/config.ts";
import { messageOf, UserError } from "../../errors.ts";
import type { Logger } from "../../host/log.ts";
import { asList, isDict } from "../../values/value.ts";
import { fileOptions } from "../files.options.ts";
import { withoutCredentials } from "../url.ts";
import { Mirror } from "./mirror.ts";
import { type GitfsRemote, gitfsRemotes, type PillarRemote, pillarRemotes } from "./remotes.ts";

/** Each remote's name or URL, and whether a branch or tag of it has changed. */
export type Updates = Map<string, boolean>;

/** Tries every remote before it reports those that failed. */
async function updateAll(config: Config, log: Logger, remotes: (GitfsRemote | PillarRemote)[]): Promise<Updates> {
  const updates: Updates = new Map();
  const failures: string[] = [];
  const changedUrls = new Set<string>();
  for (const remote of remotes) {
    const name = remote.name ?? withoutCredentials("branch" in remote ? `${remote.branch} ${remote.url}` : remote.url);
    try {
      if (await new Mirror(config, remote, log).update()) changedUrls.add(remote.url);
      updates.set(name, changedUrls.has(remote.url));
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  if (failures.length) throw new UserError(failures.join("\n"));
  return updates;
}

/** Fetches every remote of the file server now. Folders need no update: nothing about them is cached. */
export function updateFileserver(config: Config, log: Logger): Promise<Updates> {
  const usesGit = fileOptions.read(config).fileserver_backend.some((backend) => backend !== "roots");
  return updateAll(config, log, usesGit ? gitfsRemotes(config) : []);
}

export function updateGitPillar(config: Config, log: Logger): Promise<Updates> {
  const entries = asList(config.written.get("ext_pillar")).filter(isDict);
  return updateAll(
    config,
    log,
    entries.flatMap((entry) => pillarRemotes(config, entry.get("git") ?? null)),
  );
}
