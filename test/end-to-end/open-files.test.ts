import net from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { until } from "../support/scratch.ts";

test("a master with more callers than descriptors says so, serves those that are in, and takes more later", async () => {
  const files = { "pillar/top.sls": "base: {'*': [own]}\n", "pillar/own.sls": "name: {{ grains.id }}\n" };
  const fleet = await startFleet({ files });
  await fleet.stop("master");
  await fleet.start("master", ["bash", "-c", 'ulimit -n 200 && exec salt-master "$@"', "bash"]);
  await fleet.addMinion("early");
  const callers = Array.from({ length: 250 }, () => net.connect(fleet.port, "127.0.0.1").on("error", () => {}));
  const hangUp = (): void => {
    for (const caller of callers) caller.destroy();
  };
  onTestFinished(hangUp);
  const warning = "Minions are being turned away: the limit of 200 open files leaves room for 100 connections.";
  await until("the warning", () => fleet.read("master.log").includes(warning));
  expect(await fleet.json("salt early pillar.items --out=json")).toEqual({ early: { name: "early" } });
  hangUp();
  await fleet.addMinion("late");
});
