import fs from "node:fs";
import { call, change, defineState, planState, text, unchanged } from "saltern";

export const shown = defineState({
  summary: "Keep a message of the day in a file.",
  args: { name: text("The file."), greeting: text("What it says.") },
  async plan({ name, greeting }, context) {
    const contents = await call(context, "motd.render", [greeting]);
    return planState(context, "file.managed", { name, contents });
  },
});

export const silent = defineState({
  summary: "Keep a message of the day empty.",
  args: { name: text("The file.") },
  plan({ name }) {
    if (!fs.existsSync(name) || !fs.statSync(name).size) return unchanged(`${name} says nothing`);
    return change({ emptied: name }, () => fs.truncateSync(name));
  },
});
