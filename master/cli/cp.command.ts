import { defineCommand, toggle } from "../../shared/cli/command.ts";
import { OUTPUT_FLAGS } from "../../shared/output/printer.ts";
import { TARGET_FLAGS, TIMEOUT_FLAG } from "./flags.ts";

export const CP_FLAGS = {
  // As in Salt, -C is not the compound target here.
  chunked: toggle("-C, --chunked", "Send in pieces, with modes: for folders and large files"),
  noCompression: toggle("-n, --no-compression", "Do not compress the pieces"),
  ...TARGET_FLAGS,
  timeout: TIMEOUT_FLAG,
  ...OUTPUT_FLAGS,
};

export const cpCommand = defineCommand({
  name: "cp",
  saltName: "salt-cp",
  summary: "Copy files to minions; the last path is the destination",
  words: "<target> <paths...>",
  flags: CP_FLAGS,
  examples: ["'*' motd /etc/motd", "-G roles:web --chunked site/ /srv/www/"],
  run: async (invocation) => (await import("./cp.ts")).copy(invocation),
});
