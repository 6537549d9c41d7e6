import fs from "node:fs";
import path from "node:path";
import { defineFunction } from "../../../shared/functions/function.ts";
import { which } from "../../../shared/host/exec.ts";
import { parseJson } from "../../../shared/values/json.ts";

export const list = defineFunction({
  summary: "The ids of the keys that a master on this machine knows, by their state.",
  notes: "It needs the program `master` beside `minion`, and that master's configuration in the minion's folder.",
  effect: "reads",
  args: {},
  async run(_, { config, exec, fleet }) {
    if (fleet) return (await fleet.wheel({ function: "key.list_all", args: [], kwargs: new Map() })).value;
    // The keys are in the master's store, which only the master's own program reads.
    const master = which("master", path.dirname(fs.realpathSync(process.argv[1] ?? "."))) ?? "master";
    const { stdout } = await exec([master, "keys", "list", "--config-dir", config.directory, "--out=json"], {
      check: true,
    });
    return parseJson(stdout);
  },
});
