import path from "node:path";
import { defineCommand, toggle, valued } from "../../shared/cli/command.ts";

export const demoCommand = defineCommand({
  name: "demo",
  summary: "Upgrade three web nodes behind HAProxy under load, all on this machine and without root",
  flags: {
    keep: toggle("--keep", "Leave the fleet up to play with"),
    stop: valued("--stop <folder>", "End a fleet that was kept, and remove its folder"),
  },
  examples: ["", "--keep"],
  async run({ flags }) {
    if (flags.stop === undefined) return (await import("../demo/demo.ts")).demo(flags.keep);
    return (await import("../demo/fleet.ts")).stopDemo(path.resolve(flags.stop));
  },
});
