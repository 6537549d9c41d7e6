import { describe, expect, it } from "vitest";
import { sharedFleet } from "../support/fleet.ts";
import { until } from "../support/scratch.ts";

// Each test names its own files in out/ through the pillar key `t`.
const OUT = "@ROOT@/out/{{ pillar.t }}";
const note = (word: string): string => `echo ${word} >> ${OUT}.log`;
const HOLD = `echo $$ > ${OUT}.pid; ${note("held")}; until [ -e ${OUT}.go ]; do sleep 0.05; done; ${note("released")}`;

const onMinion = (id: string, command: string, more = ""): string =>
  `${id}:\n  salt.function:\n    - name: cmd.run\n    - tgt: web1\n    - arg: ['${command}']\n${more}`;

const fleet = sharedFleet({
  minions: ["web1"],
  files: {
    "salt/held.sls": onMinion("first", note("first")) + onMinion("hold", HOLD) + onMinion("last", note("last")),
    "salt/outer.sls":
      "inner:\n  salt.runner:\n    - name: state.orch\n    - mods: held\n    - lock: web\n    - pillar: {t: {{ pillar.t }}}\n",
    "salt/flaky.sls":
      onMinion("first", note("first")) +
      onMinion("check", `test -e ${OUT}.go`) +
      onMinion("last", note("last"), "    - require: [{salt: check}]\n"),
    "salt/local.sls": `here:\n  cmd.run:\n    - name: 'echo $PPID > ${OUT}.worker; ${HOLD}'\n`,
    "salt/restart.sls": `${onMinion("first", note("first"))}back:\n  salt.wait_for_restart:\n    - tgt: web1\n`,
    "salt/broken.sls": "a: test.nop\n{{ nosuch.thing }}\n",
  },
});

interface Shown {
  status: string;
  waits: { name: string; behind: string[] }[];
  steps: { id: string; status: string; comment: string }[];
}

const log = (t: string): string[] => fleet.read(`out/${t}.log`).split("\n").filter(Boolean);
const held = (t: string): Promise<unknown> => until(`${t} to be held`, () => log(t).includes("held"));
const release = (t: string): void => fleet.write(`out/${t}.go`, "");
const show = (id: string): Promise<Shown> => fleet.json<Shown>(`master runs show ${id} --out=json`);
const statuses = async (id: string): Promise<string[]> =>
  (await show(id)).steps.map((step) => `${step.id} ${step.status}`);
const idIn = (output: string): string => /\d{20}/.exec(output)?.[0] ?? "";

const detach = async (sls: string, t: string, flags = ""): Promise<string> =>
  idIn(await fleet.ok(`master orch ${sls} pillar='{t: ${t}}' --detach ${flags}`));

describe("a run", () => {
  it("goes on after Ctrl-C, can be attached to, and is a job", async () => {
    const command = fleet.begin("master orch held pillar='{t: a}'");
    await until("the step to show", () => command.output().includes("hold (salt.function): started"));
    command.child.kill("SIGINT");
    const { status, stdout, stderr } = await command.finished;
    const id = idIn(stdout);
    expect([status, stderr]).toEqual([130, expect.stringContaining(`master runs attach ${id}`)]);
    expect(await fleet.ok("master runs list")).toMatch(new RegExp(`${id} +running .* held`));
    release("a");
    expect(await fleet.ok(`master runs attach ${id}`)).toMatch(
      /last \(salt.function\): changed after .*, 1\/1 ok\n.* succeeded in .*: 3 changed/,
    );
    expect(log("a")).toEqual(["first", "held", "released", "last"]);
    expect(await fleet.ok(`salt-run jobs.lookup_jid ${id} --out=json`)).toContain("salt_|-last_|-cmd.run_|-function");
  });

  it("says why it could not be rendered", async () => {
    const { status, stdout } = await fleet.sh("master orch broken");
    expect([status, stdout]).toEqual([1, expect.stringMatching(/broken\.sls, line 2/)]);
  });

  it("resumes from the failed step, and is not rendered again", async () => {
    const { status, stdout } = await fleet.sh("master orch flaky pillar='{t: b}'");
    expect([status, stdout]).toEqual([
      1,
      expect.stringMatching(/check .*failed.*\n.*Failed on web1 \(job \d{20}\): exit status 1/),
    ]);
    const id = idIn(stdout);
    fleet.write("salt/flaky.sls", "{{ no longer a template");
    release("b");
    await fleet.ok(`master runs resume ${id}`);
    expect(log("b")).toEqual(["first", "last"]);
    expect(await statuses(id)).toEqual(["first changed", "check changed", "last changed"]);
    expect((await fleet.sh(`master runs resume ${id}`)).stderr).toContain("nothing to resume");
  });

  it("finishes its current step when cancelled, and starts no other until it is resumed", async () => {
    const id = await detach("held", "c");
    await held("c");
    await fleet.ok(`master runs cancel ${id}`);
    expect((await show(id)).status).toBe("cancelling");
    release("c");
    expect(await fleet.sh(`master runs attach ${id}`)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("was cancelled"),
    });
    expect(log("c")).toEqual(["first", "held", "released"]);
    await fleet.ok(`master runs resume ${id}`);
    expect(log("c")).toEqual(["first", "held", "released", "last"]);
  });

  it.each(["held", "local"])("ends the command of %s when cancelled by force", async (sls) => {
    const id = await detach(sls, sls);
    await held(sls);
    await fleet.ok(`master runs cancel ${id} --force`);
    expect((await fleet.sh(`master runs attach ${id}`)).status).toBe(1);
    await until("the command to end", () => !fleet.processes().includes(Number(fleet.read(`out/${sls}.pid`))));
    expect(log(sls).at(-1)).toBe("held");
  });

  it("waits for a minion to come back as a new process", async () => {
    const id = await detach("restart", "d");
    await until("the wait to begin", async () => (await statuses(id)).includes("back running"));
    await fleet.stop("web1");
    await fleet.start("web1");
    await fleet.ok(`master runs attach ${id}`);
  });
});

it("a master that is killed carries on: jobs run once, locks hold their order, and its own work is lost", async () => {
  const attached = fleet.begin("salt-run state.orch outer pillar='{t: e}' lock=web --out=json");
  await held("e");
  const holder = await until("the run's id", () => idIn(attached.output()));
  const queued = async (t: string): Promise<string> => {
    const id = await detach("held", t, "--lock web");
    await until("the run to queue", async () => (await show(id)).status === "queued");
    return id;
  };
  const [withdrawn, next] = [await queued("f"), await queued("g")];
  await fleet.ok(`master runs cancel ${withdrawn}`);
  const local = await detach("local", "h");
  await held("h");

  await fleet.kill("master");
  release("e");
  await until("the job to end with no master", () => log("e").includes("released"));
  await until("the worker to end", () => !fleet.processes().includes(Number(fleet.read("out/h.worker"))));
  await fleet.start("master");

  const { status, stdout } = await attached.finished;
  expect([status, JSON.parse(stdout).retcode]).toEqual([0, 0]);
  expect(log("e")).toEqual(["first", "held", "released", "last"]);
  expect(await statuses(holder)).toEqual(["inner changed", "first changed", "hold changed", "last changed"]);
  release("g");
  expect(await fleet.ok(`master runs attach ${next}`)).toContain(`Waiting for the lock 'web', behind run ${holder}`);
  expect([log("f"), (await show(withdrawn)).status]).toEqual([[], "cancelled"]);

  expect(await fleet.sh(`master runs attach ${local}`)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("Lost"),
  });
  expect(log("h")).toEqual(["held"]);
  release("h");
  await until("the command that was left behind to end", () => log("h").includes("released"));
  await fleet.ok(`master runs resume ${local}`);
  expect(log("h")).toEqual(["held", "released", "held", "released"]);
});
