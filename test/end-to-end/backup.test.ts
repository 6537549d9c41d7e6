import fs from "node:fs";
import { expect, test } from "vitest";
import { type FleetSite, startFleet } from "../support/fleet.ts";
import { until } from "../support/scratch.ts";

const LOG = "@ROOT@/out/log";
const step = (id: string, command: string): string =>
  `${id}:\n  salt.function:\n    - name: cmd.run\n    - tgt: web1\n    - arg: ['${command}']\n`;

const FILES = {
  "salt/held.sls":
    step("first", `echo first >> ${LOG}`) +
    step("hold", `echo hold >> ${LOG}; until [ -e @ROOT@/out/go ]; do sleep 0.05; done`) +
    step("last", `echo last >> ${LOG}`),
  "salt/react.sls": "held:\n  runner.state.orch:\n    - args: {mods: held, lock: web}\n",
  "salt/boot.sls": `boot:\n  cmd.run:\n    - name: echo boot >> ${LOG}\n`,
};

const log = (fleet: FleetSite): string[] => fleet.read("out/log").split("\n").filter(Boolean);
const listed = (fleet: FleetSite, what: string) =>
  fleet.json<{ id: string; status: string; holds?: string[] }[]>(`master ${what} list --out=json`);

test("a live master goes back to a backup, and repeats nothing that has happened since", async () => {
  const fleet = await startFleet({
    files: FILES,
    minions: ["web1"],
    masterOptions: { reactor: [{ go: ["salt://react.sls"] }] },
    minionOptions: { startup_states: "sls", sls_list: ["boot"] },
  });
  await until("the first start", () => log(fleet).length === 1);
  await fleet.ok("master keys label web1 tier=old && salt-run event.send go");
  await until("the run to be held", () => log(fleet).includes("hold"));
  expect(await fleet.ok("master backup out/one")).toContain("holds secrets");
  expect(fs.statSync(fleet.path("out/one")).mode & 0o777).toBe(0o600);

  fleet.write("out/go", "");
  const id = (await listed(fleet, "runs"))[0]?.id;
  await fleet.ok(`master runs attach ${id} && master keys label web1 tier=new && master keys rotate -y`);
  await fleet.stop("web1");
  await fleet.start("web1");
  const happened = ["boot", "first", "hold", "last", "boot"];
  await until("the second start", () => log(fleet).length === happened.length);

  for (const line of ["master restore out/one", "echo n | master restore out/one"]) {
    expect(await fleet.sh(line)).toMatchObject({ status: 1, stderr: expect.stringMatching(/nothing was changed/i) });
  }
  const said = await fleet.ok("echo y | master restore out/one");
  expect(said).toMatch(new RegExp(`now failed: ${id}.*serving again`, "s"));
  await fleet.answering(["web1"]);
  expect(await fleet.json("master keys label --out=json")).toEqual({ web1: { tier: "old" } });
  expect(await listed(fleet, "runs")).toMatchObject([{ id, status: "failed", holds: [] }]);
  expect(await listed(fleet, "reactions")).toMatchObject([{ status: "lost" }]);
  expect(await fleet.json("salt-run jobs.active --out=json")).toEqual({});
  const starts = await fleet.ok("master events 'salt/minion/*/start' --after 0 --no-follow");
  expect(starts.trim().split("\n")).toHaveLength(1);
  expect(log(fleet)).toEqual(happened);

  await fleet.ok(`master runs resume ${id}`);
  expect(log(fleet)).toEqual([...happened, "hold", "last"]);

  await fleet.ok(`master restore -y ${/is in (\S+)/.exec(said)?.[1]}`);
  await fleet.answering(["web1"]);
  expect(await fleet.json("master keys label --out=json")).toEqual({ web1: { tier: "new" } });
});

test("a stopped master's backup makes a new machine the master that its minions trust", async () => {
  const [old, next] = [await startFleet({ minions: ["web1"] }), await startFleet()];
  await old.stop("master");
  await old.ok(`master backup ${next.path("out/one")}`);
  await next.stop("master");
  expect(await next.ok("master restore out/one")).toMatch(/fingerprint is now .*Start the master/s);
  next.write("etc/master.d/port.conf", `ret_port: ${old.port}\n`);
  await next.start("master");
  await next.answering(["web1"]);
});
