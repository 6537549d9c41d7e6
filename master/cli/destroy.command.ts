import { defineCommand, toggle } from "../../shared/cli/command.ts";

export const DESTROY_FLAGS = {
  yes: toggle("-y, --yes", "Do not ask"),
  test: toggle("--test", "Show the plan, and delete nothing"),
  deleteDisks: toggle("--delete-disks", "Delete disks and boot disks too, whatever their states say"),
};

export const destroyCommand = defineCommand({
  name: "cloud destroy",
  summary: "Delete the cloud resources that this master made for an SLS file",
  words: "<sls> [arguments...]",
  flags: DESTROY_FLAGS,
  examples: ["site", "site pillar='{nodes: 5}' --yes"],
  run: async (invocation) => (await import("./destroy.ts")).destroySls(invocation),
});
