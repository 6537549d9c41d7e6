import { defineAsk } from "../services.ts";

/** The options that belong to the state tree, and so to the master that serves it. None is a secret. */
const OF_THE_TREE = new Set(
  `renderer failhard nodegroups state_auto_order state_events state_aggregate state_top state_top_saltenv env_order
  top_file_merging_strategy default_top jinja_env jinja_sls_env jinja_lstrip_blocks jinja_trim_blocks`.split(/\s+/),
);

export const options = defineAsk({
  summary: "The master's options that a minion's state runs follow, as far as they are set.",
  effect: "reads",
  args: {},
  run: (_args, { config }) => new Map([...config.written].filter(([name]) => OF_THE_TREE.has(String(name)))),
});
