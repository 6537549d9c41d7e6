import type { Listing } from "../../shared/files/client.ts";
import { optional, text, unsupported } from "../../shared/functions/args.ts";
import type { Data } from "../../shared/values/value.ts";
import { defineRunner, type RunnerDefinition } from "../services.ts";

const backend = unsupported("all backends are served as one tree.");

export const envs = defineRunner({
  summary: "List the file server's environments.",
  effect: "reads",
  args: { backend, sources: unsupported("all backends are served as one tree.") },
  run: async (_, { files }) => (await files.environments()).toSorted(),
});

const listing = (what: string, part: keyof Listing): RunnerDefinition =>
  defineRunner({
    summary: `List the ${what} of an environment.`,
    effect: "reads",
    args: { saltenv: optional(text("The environment."), "base"), backend },
    run: async ({ saltenv }, { files }): Promise<Data> => (await files.list(saltenv))[part],
  });

export const file_list = listing("files", "files");
export const dir_list = listing("folders", "directories");
export const empty_dir_list = listing("empty folders", "emptyDirectories");
export const symlink_list = listing("symbolic links", "symlinks");

export const update = defineRunner({
  summary: "Fetch the file server's git remotes now. Folders are always read as they are.",
  effect: "idempotent",
  args: { backend },
  async run(_, { config, log }) {
    await (await import("../../shared/files/git/update.ts")).updateFileserver(config, log);
    return true;
  },
});
