// Steps whose behaviour rests on real daemons: events, queues and outputs.
import { expect, test } from "vitest";
import { sharedFleet } from "../support/fleet.ts";
import { claimPort } from "../support/ports.ts";
import { until } from "../support/scratch.ts";

const fleet = sharedFleet({
  minions: ["web1", "web2"],
  masterOptions: { presence_events: true, loop_interval: 1, reconnect_grace: 600 },
  files: {
    "salt/hold.sls": `
hold:
  cmd.run:
    - name: echo {{ pillar.t }} $$ >>@ROOT@/out/held; until [ -e @ROOT@/out/{{ pillar.t }} ]; do sleep 0.05; done
`,
    "salt/turn.sls": `
turn:
  salt.state: [tgt: web1, sls: hold, pillar: {t: {{ pillar.t }}}, queue: {{ pillar.get('queue', False) }}]
`,
    "salt/events.sls": `
first:
  salt.wait_for_event: [name: app/ready, id_list: [web1, web2]]
second:
  salt.wait_for_event: [name: app/ready, id_list: [web1]]
`,
    "salt/presence.sls": `
gone:
  salt.wait_for_event: [name: salt/presence/change, event_id: lost, id_list: [web2]]
back:
  salt.wait_for_event: [name: salt/presence/change, event_id: new, id_list: [web2]]
started:
  salt.wait_for_event: [name: salt/minion/*/start, id_list: [web2]]
`,
    "salt/slots.sls": `
ask:
  salt.function: [name: grains.item, tgt: web*, arg: [id]]
use:
  salt.function:
    - name: cmd.run
    - tgt: web1
    - arg: ['until [ -e @ROOT@/out/used ]; do sleep 0.05; done']
    - kwarg: {stdin: '__slot__:salt:cmd.shell("echo once | tee -a @ROOT@/out/slot")'}
echo:
  salt.function: [name: test.echo, tgt: web1, arg: ['__slot__:step:output(ask, web2).id']]
`,
    "salt/broken.sls": "config:\n  test.fail_without_changes: [comment: the disk is full]\n",
    "salt/causes.sls": `
deploy:
  salt.state: [tgt: web1, sls: broken]
named:
  module.run: [name: network.connect, host: 127.0.0.1, port: {{ pillar.port }}]
listed:
  module.run:
    - network.connect: [127.0.0.1, {{ pillar.port }}]
`,
    "salt/flaky.sls": `
flaky:
  salt.function:
    - name: cmd.run
    - tgt: web1
    - arg: ['test -e @ROOT@/out/mended && echo $$ >@ROOT@/out/flaky && sleep 3600']
later:
  salt.function: [name: test.ping, tgt: web1]
`,
  },
});

const detach = async (words: string) => (await fleet.ok(`master orch ${words} --detach`)).trim();
const show = (id: string) => fleet.json(`master runs show ${id} --out=json`);
const running = (id: string, step: string, succeeded = 0) =>
  until(`the step ${step}`, async () =>
    (await show(id)).steps.some(
      (one) => one.id === step && one.status === "running" && one.minions?.succeeded === succeeded,
    ),
  );
const ended = (pid: string) => until("the command to end", () => !fleet.processes().includes(Number(pid)));

async function crash() {
  await fleet.kill("master");
  await fleet.start("master");
  await fleet.answering(["web1", "web2"]);
}

test("presence and start events tell of a minion that goes and comes back", async () => {
  // Changes that come close together make one event, so web2 must first be known as present.
  await fleet.ok("salt-run state.event salt/presence/present count=1");
  const id = await detach("presence");
  await fleet.stop("web2");
  await running(id, "back");
  await fleet.start("web2");
  await fleet.ok(`master runs attach ${id}`);
});

test("a failure names the step, the minion, the job and the cause", async () => {
  const port = await claimPort();
  const { status, stdout } = await fleet.sh(`master orch causes pillar='{port: ${port}}'`);
  expect(status).toBe(1);
  expect(stdout).toMatch(/deploy .*failed.*\n.*web1 \(job \d{20}\): 'config' .* failed: the disk is full/);
  for (const step of ["named", "listed"]) {
    expect(stdout).toMatch(new RegExp(`${step} .*failed.*\\n.*Cannot connect to 127.0.0.1 on tcp port ${port}`));
  }
});

test("a state run that meets another fails, queued ones go in order, and a forced cancel kills one", async () => {
  const held = () =>
    fleet
      .read("out/held")
      .trim()
      .split("\n")
      .map((line) => line.split(" "));
  const first = await detach("turn pillar='{t: a}'");
  await until("the first to start", () => fleet.read("out/held"));
  expect(await fleet.sh("master orch turn pillar='{t: refused}'")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("Pass queue=True"),
  });
  const queued = [];
  for (const t of ["b", "c", "d"]) {
    fleet.write(`out/${t}`, "");
    queued.push(await detach(`turn pillar='{t: ${t}, queue: True}'`));
    const inLine = async () => (await fleet.json("salt web1 state.running --out=json")).web1.length;
    await until(`${t} to queue`, async () => (await inLine()) === 1 + queued.length);
  }
  await fleet.ok(`master runs cancel --force ${first}`);
  await ended(held()[0][1]);
  for (const id of queued) await fleet.ok(`master runs attach ${id}`);
  expect(held().map(([t]) => t)).toEqual(["a", "b", "c", "d"]);
});

test("wait_for_event keeps what it saw across a crash, and uses each event once", async () => {
  const id = await detach("events");
  await fleet.ok("salt web1 event.send app/ready");
  await running(id, "first", 1);
  await crash();
  await fleet.ok("salt web2 event.send app/ready");
  await running(id, "second");
  await crash();
  expect((await show(id)).status).toBe("running");
  await fleet.ok("salt web1 event.send app/ready");
  await fleet.ok(`master runs attach ${id}`);
});

test("a step's output reaches a later one across a crash, and a slot is resolved once", async () => {
  const id = await detach("slots");
  await running(id, "use");
  await crash();
  fleet.write("out/used", "");
  const { data } = await fleet.json(`master runs attach ${id} --out=json`);
  expect(data.boss["salt_|-echo_|-test.echo_|-function"].changes).toEqual({ ret: { web1: "web2" } });
  expect(fleet.read("out/slot")).toBe("once\n");
});

test("a run that was resumed and then crashed still obeys a cancel", async () => {
  const id = await detach("flaky");
  await fleet.sh(`master runs attach ${id}`);
  fleet.write("out/mended", "");
  await fleet.ok(`master runs resume ${id} --detach`);
  const pid = await until("the second try", () => fleet.read("out/flaky"));
  await crash();
  await fleet.ok(`master runs cancel --force ${id}`);
  await ended(pid);
});
