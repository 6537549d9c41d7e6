import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { ClusterSite, MASTERS } from "../support/cluster-site.ts";
import { NODES, prepareRollout, rollThrough } from "../support/failover.ts";
import { needsProgram } from "../support/needs.ts";
import { endedReactions } from "../support/reactions.ts";
import { until } from "../support/scratch.ts";

const files = {
  "salt/note.sls": "note:\n  local.cmd.run:\n    - tgt: web0\n    - arg: ['echo {{ data.n }} >>@ROOT@/out/reacted']\n",
  "salt/gated.sls": `
first:
  salt.function:
    - name: cmd.run
    - tgt: web1
    - arg: ['echo {{ pillar.n }} >>@ROOT@/out/first; until test -e @ROOT@/out/open; do sleep 0.05; done']
second:
  salt.function:
    - name: cmd.run
    - tgt: web2
    - arg: ['echo {{ pillar.n }} >>@ROOT@/out/second']
`,
};

// The tests share one cluster, which each leaves whole.
describe.runIf(needsProgram("haproxy"))("three masters", () => {
  const site = new ClusterSite({
    files,
    masterOptions: {
      cluster_lease: 6,
      heartbeat_interval: 2,
      reactor: [{ note: ["salt://note.sls"] }],
      schedule: { tick: { function: "event.send", args: ["tick"], seconds: 4 } },
    },
    minionOptions: { mine_functions: { "test.ping": [] } },
  });
  const lines = (name: string) => site.read(`out/${name}`).split("\n").filter(Boolean);
  let url: string;
  beforeAll(async () => {
    url = await prepareRollout(await site.up());
  });
  afterEach(({ task }) => task.result?.state === "fail" && console.error(site.logs()));
  afterAll(() => site.down());

  test("each reach every minion, and share the mine", async () => {
    const all = { lb: true, web0: true, web1: true, web2: true };
    await site.ok("salt '*' mine.update");
    for (const master of MASTERS) {
      expect(await site.json(site.on(master, "salt '*' test.ping --static --out=json"))).toEqual(all);
      expect(await site.json(site.on(master, "salt-run mine.get '*' test.ping --out=json"))).toEqual(all);
    }
    const members = await site.json("salt-run cluster.members --out=json");
    expect(members.map(({ minions }) => minions).sort()).toEqual([1, 1, 2]);
  });

  test("share locks, and any cancels and resumes a run of another", async () => {
    const start = async (master: string, n: number) =>
      (await site.ok(site.on(master, `master orch gated pillar='{n: ${n}}' --lock shop --detach`))).trim();
    const first = await start("master2", 1);
    await until("the first step", () => lines("first").length);
    const second = await start("master3", 2);
    await until("the wait", async () => (await site.ok(`master runs show ${second}`)).includes(`behind run ${first}`));
    expect((await site.sh(`master runs resume ${first}`)).stderr).toContain("still running");
    await site.ok(`master runs cancel ${second}`);
    expect((await site.sh(`master runs attach ${second}`)).status).not.toBe(0);
    site.write("out/open", "");
    await site.ok(`master runs attach ${first}`);
    await site.ok(site.on("master2", `master runs resume ${second}`));
    expect([lines("first"), lines("second")]).toEqual([
      ["1", "2"],
      ["1", "2"],
    ]);
  });

  test.each(["kill", "pause", "cut", "outage"])(
    "finish a rollout, each step once and no request lost: %s",
    async (fault) => {
      const report = await rollThrough(site, url, fault);
      expect(report, report.output).toMatchObject({
        status: 0,
        lost: 0,
        applied: NODES,
        releases: NODES.map(() => fault),
      });
      expect(report.sent).toBeGreaterThan(0);
      if (fault === "outage") expect(report.output).toContain("The master cannot reach its store.");
    },
  );

  test("react once to each event, also to one that comes while the leader is dead", async () => {
    const [leader, other] = await site.members("master");
    const send = (master: string, n: number) => site.ok(site.on(master, `salt-run event.send note '{n: ${n}}'`));
    await send(other, 1);
    await until("the first reaction", () => lines("reacted").length);
    await site.kill(leader);
    await send(other, 2);
    await site.ok(site.on(leader, "master keys label web0 tier=front"));
    expect(await site.json(site.on(other, "master exec --label tier:front --preview-target --out=json"))).toEqual([
      "web0",
    ]);
    await site.start(leader);
    expect(await endedReactions(site, "note", 2)).toMatchObject([{ status: "succeeded" }, { status: "succeeded" }]);
    expect(lines("reacted")).toEqual(["1", "2"]);
  });

  test("have taken each turn of the schedule once", async () => {
    const rows = await site.postgres.query("select time from events where tag = 'tick' order by time", "saltern");
    const seconds = (Number(rows.at(-1).time) - Number(rows[0].time)) / 1000;
    expect(rows.length).toBeGreaterThan(1);
    // A turn stands for nine tenths of its period. Three masters that each took theirs would give three times this.
    expect(rows.length).toBeLessThanOrEqual(seconds / 3.6 + 3);
  });

  test("never print the database's password, and say what is wrong with a store", async () => {
    site.write(
      "lone/master",
      site.read("etc/master").replace("swordfish", "tunafish").replace("run/master", "run/lone"),
    );
    const { status, stderr } = await site.sh("master serve -c lone");
    expect([status, stderr]).toEqual([1, expect.stringMatching(/postgres:\/\/127.*password authentication failed/)]);
    expect(stderr + MASTERS.map((id) => site.read(`${id}.log`)).join()).not.toMatch(/swordfish|tunafish/);
  });
});
