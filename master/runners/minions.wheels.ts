import { defineRunner } from "../services.ts";

export const connected = defineRunner({
  summary: "List the minions that are connected.",
  effect: "reads",
  args: {},
  run: async (_, { minions }) => (await minions.list()).filter((one) => one.connected).map(({ id }) => id),
});
