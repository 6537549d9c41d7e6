import { expect, test } from "vitest";
import { sharedFleet } from "../support/fleet.ts";
import { until } from "../support/scratch.ts";

const fleet = sharedFleet({
  minions: ["web1"],
  masterOptions: { worker_threads: 1, reconnect_grace: 600 },
  files: {
    "gate.sh": "echo started >> @ROOT@/out/starts; until [ -e @ROOT@/out/go ]; do sleep 0.1; done; echo released\n",
    "pillar/top.sls": "base:\n  '*': [peers]\n",
    "pillar/peers.sls": "peers: {{ salt.saltutil.runner('salt.cmd', arg=['test.echo', 'asked']) }}\n",
  },
});

test("a pillar template reaches a runner that needs a worker too, in a pool of one", async () => {
  expect(await fleet.json("salt web1 pillar.items --out=json")).toEqual({ web1: { peers: "asked" } });
});

test("a second master on the same folders is refused, and the first goes on", async () => {
  expect(await fleet.sh("salt-master")).toMatchObject({ status: 1, stderr: expect.stringContaining("Another master") });
  await fleet.ok("salt web1 test.ping");
});

test("a job that ends while the master is dead has run once, and its result arrives", async () => {
  const jid = /\d{20}/.exec(await fleet.ok('salt web1 cmd.run "sh $ROOT/gate.sh" --async'))?.[0];
  await until("the job to start", () => fleet.read("out/starts"));
  await fleet.kill("master");
  fleet.write("out/go", "");
  await fleet.start("master");
  const result = await until(
    "the result",
    async () => (await fleet.json(`salt-run jobs.lookup_jid ${jid} --out=json`)).web1,
  );
  expect([result, fleet.read("out/starts")]).toEqual(["released", "started\n"]);
});
