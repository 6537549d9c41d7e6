import { expect, test } from "vitest";
import { testContext } from "../../../test/support/context.ts";
import { bind } from "../../functions/bind.ts";
import { toDict, toPlain, toValue } from "../../values/value.ts";
import { Replay } from "../journal/replay.ts";
import { ROLLOUT_ARGS, settingsOf } from "./arguments.ts";
import { haproxy } from "./haproxy.ts";
import { Rollout } from "./rollout.ts";

const CHANGED = { "test_|-a_|-a_|-nop": { result: true, changes: { a: 1 }, comment: "" } };

test("a node that is disabled between the look and its drain is left alone, and is no canary", async () => {
  const nodes = ["a", "b", "c", "d"];
  const status = Object.fromEntries(["lb1", "lb2"].map((lb) => [lb, new Map(nodes.map((node) => [node, "UP"]))]));
  const drains = [];
  function answer(minion, name, kwargs) {
    const servers = status[minion];
    if (!servers) return CHANGED;
    if (name === "haproxy.get_backend") return new Map([...servers].map(([server, status]) => [server, { status }]));
    if (name === "haproxy.enable_server") servers.set(kwargs.name, "UP");
    if (name !== "haproxy.drain_server") return true;
    status.lb1.set("a", "MAINT");
    if (minion === "lb1") drains.push([kwargs.along_with.join(""), kwargs.min_available]);
    if (kwargs.if_enabled && servers.get(kwargs.name) === "MAINT") return { refused: "It is disabled." };
    servers.set(kwargs.name, "MAINT");
    return true;
  }
  const fleet = {
    newJid: async () => "1".repeat(20),
    run: async (minions, call, { jid }) =>
      minions.map((minion) => {
        const value = answer(minion, call.function, toPlain(call.kwargs));
        const retcode = value.refused ? 1 : 0;
        return { minion, jid, value: toValue(value), retcode, status: retcode ? "failed" : "succeeded" };
      }),
  };
  const journal = new Replay([], { write() {}, tell() {}, async flush() {} }).at();
  const balancer = { tgt: "lb*", backend: "shop" };
  const written = toDict({ name: "r", tgt: "*", balancer, sls: "app", batch: 2, min_available: "25%" });
  const settings = settingsOf(bind("salt.rollout", { args: ROLLOUT_ARGS }, [], written));
  const rollout = new Rollout(journal, nodes, haproxy(["lb1", "lb2"], settings), settings);

  const ending = await rollout.run({ ...testContext(), fleet, journal });
  expect(ending.succeeded, ending.stopped).toBe(true);
  expect([...ending.nodes.values()].map((one) => one.status)).toEqual(["disabled", "upgraded", "upgraded", "upgraded"]);
  expect([status.lb1.get("a"), status.lb2.get("a")]).toEqual(["MAINT", "UP"]);
  expect(drains).toEqual(["a", "b", "cd", "cd"].map((wave) => [wave, "25%"]));
});
