import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";

test("a minion on the master's machine lists its keys, and tells whether it answers", async () => {
  const fleet = (await startFleet()).masterless();
  await fleet.addMinion("web1");
  const local = async (words: string) => (await fleet.json(`salt-call --local --out=json ${words}`)).local;
  expect(await local("minion.list")).toMatchObject({ minions: ["web1"], minions_pre: [] });
  expect(await fleet.json("salt web1 status.ping_master 127.0.0.1 --out=json")).toEqual({ web1: true });
});
