import { UserError } from "../../shared/errors.ts";
import { defineRunner } from "../services.ts";

export const members = defineRunner({
  summary: "The masters of this cluster, the leader first, each with the number of minions that are connected to it.",
  effect: "reads",
  args: {},
  async run(_, { cluster, minions }) {
    if (!cluster)
      throw new UserError("This master is in no cluster. Masters form one when `store` names one PostgreSQL database.");
    const connected = (await minions.list()).filter((minion) => minion.connected);
    return cluster.members.map(({ id, name }) => ({
      name,
      leader: id === cluster.leader,
      self: id === cluster.self,
      minions: connected.filter(({ via = cluster.self }) => via === id).length,
    }));
  },
});
