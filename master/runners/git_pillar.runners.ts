import { updateGitPillar } from "../../shared/files/git/update.ts";
import { unsupported } from "../../shared/functions/args.ts";
import { defineRunner } from "../services.ts";

const all = unsupported("every remote is fetched.");

export const update = defineRunner({
  summary: "Fetch the pillar's git remotes now, and tell of each whether it has changed.",
  effect: "idempotent",
  args: { branch: all, repo: all },
  run: (_, { config, log }) => updateGitPillar(config, log),
});
