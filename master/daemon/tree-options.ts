import type { Config } from "../../shared/config/config.ts";
import type { Dict } from "../../shared/values/value.ts";

const OF_THE_TREE = new Set(
  `renderer failhard nodegroups state_auto_order state_events state_aggregate state_top state_top_saltenv env_order
  top_file_merging_strategy default_top jinja_env jinja_sls_env jinja_lstrip_blocks jinja_trim_blocks`.split(/\s+/),
);

/** The options that belong to the state tree, and so to the master that serves it. None is a secret. */
export const treeOptions = ({ written }: Config): Dict =>
  new Map([...written].filter(([name]) => OF_THE_TREE.has(String(name))));
