import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";

test("a minion on the master's machine lists its keys, and tells whether it answers", async () => {
  const fleet = (await startFleet()).masterless();
  await fleet.addMinion("web1");
  const local = async (words: string) => (await fleet.json(`salt-call --local --out=json ${words}`)).local;
  expect(await local("minion.list")).toMatchObject({ minions: ["web1"], minions_pre: [] });
  expect(await fleet.json("salt web1 status.ping_master 127.0.0.1 --out=json")).toEqual({ web1: true });
});

test("an edit of the master's grains file counts in a worker that is already running, and so does its repair", async () => {
  const fleet = await startFleet({ files: { "salt/a.sls": "site-{{ grains.get('site') }}: test.nop\n" } });
  const seen = async (grains: string) => {
    fleet.write("etc/grains", grains);
    const { stdout, stderr } = await fleet.sh("salt-run salt.cmd grains.get site; salt-run state.orch a");
    return stdout + stderr;
  };
  expect(await seen("site: one")).toMatch(/^one\n.*site-one/s);
  expect(await seen("site: two")).toMatch(/^two\n.*site-two/s);
  expect(await seen("site: [")).toContain("Invalid YAML");
  expect(await seen("site: six")).toMatch(/^six\n.*site-six/s);
});
