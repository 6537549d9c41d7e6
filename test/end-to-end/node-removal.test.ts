import fs from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { needsProgram } from "../support/needs.ts";
import { claimPort } from "../support/ports.ts";
import { until } from "../support/scratch.ts";
import { sharedShop } from "../support/shop.ts";

// The tests share one fleet, and each goes on from the one before.
describe.runIf(needsProgram("haproxy"))("removing a node", () => {
  const shop = sharedShop(2, { reconnect_grace: 2 });
  const { fleet } = shop;
  const servers = async () => Object.keys((await fleet.json("salt lb haproxy.get_backend shop --out=json")).lb);
  const named = (id) => fleet.read(`out/${id}.hosts`).match(/(?<=^127\.0\.0\.1 )\S+/gm);
  const run = (words) =>
    fleet.sh(`salt-run ${words} --out=json`).then(({ stdout, stderr }) => (stdout ? JSON.parse(stdout) : stderr));

  beforeAll(async () => {
    fs.cpSync("examples/node-removal", fleet.root, { recursive: true });
    fleet.configure("pillar/top.sls", { base: { "*": ["site", "mine"] } });
    const more = { bare: {}, spare0: { roles: ["spare"] }, spare1: { roles: ["spare"], disk: "ssd" } };
    for (const [id, grains] of Object.entries(more)) {
      await fleet.addMinion(id, {
        grains: { ...grains, home: `@ROOT@/homes/${id}`, port: await claimPort() },
        accept: false,
      });
    }
    await fleet.accept(Object.keys(more));
    for (const id of ["lb", ...shop.nodes, ...Object.keys(more)]) {
      fleet.write(`out/${id}.hosts`, "");
      await fleet.ok(`salt ${id} grains.setvals "{address: 127.0.0.1, hosts_file: $ROOT/out/${id}.hosts}"`);
    }
    await fleet.ok("salt '*' saltutil.refresh_pillar && salt '*' mine.update && salt '*' state.apply hosts");
  });

  test("nodes are chosen by preference, and a busy one never", async () => {
    expect(await run("nodes.select 'spare* or bare' prefer='[G@disk:ssd, G@roles:spare]'")).toEqual([
      "spare1",
      "spare0",
      "bare",
    ]);
    expect(await run("nodes.select 'spare*' 2 busy=spare0")).toContain(
      "2 nodes are wanted, and 1 are fit: spare0 is busy",
    );
  });

  test("a replacement is chosen only when it is needed, and refused with the reasons", async () => {
    expect(await run("nodes.replacement web0")).toEqual({ replacement: null, roles: [] });
    expect(await run("nodes.replacement web0 minimum='{web: 3}'")).toContain("one replacement is not enough");
    const among = "nodes.replacement web0 minimum='{web: 2}' tgt='bare or web*'";
    expect(await run(among)).toMatch(/'web' would have 1 of the 2 nodes.*bare has no role.*web1 is 'web' already/);
    expect(await run(`${among} unassigned=True`)).toEqual({ replacement: "bare", roles: ["web"] });
  });

  test("the node leaves HAProxy at once and the hosts files last, and no request is lost", async () => {
    const wait = "wait: {cmd.run: [name: 'touch @ROOT@/out/here; until test -e @ROOT@/out/go; do sleep 0.05; done']}\n";
    const retire = fleet.read("salt/retire.sls");
    fleet.write("salt/retire.sls", wait + retire);
    const removal = await shop.underLoad(async () => {
      const { finished, output } = fleet.begin("master orch remove pillar='{node: web0}'");
      await until("the node's last step", () => fs.existsSync(fleet.path("out/here")) || / failed /.test(output()));
      expect([await servers(), named("lb")], output()).toEqual([["spare1", "web1"], expect.arrayContaining(["web0"])]);
      fleet.write("out/go", "");
      return finished;
    });
    fleet.write("salt/retire.sls", retire);
    expect(removal, removal.stdout).toMatchObject({ status: 0, lost: 0 });
    for (const id of ["lb", "web1", "spare1"]) expect(named(id)).toEqual(["bare", "lb", "spare0", "spare1", "web1"]);
    expect(await fleet.ok("salt-key -l accepted")).not.toContain("web0");
  });

  test("with no spare that is fit, nothing changes", async () => {
    await fleet.ok("salt spare0 grains.setval update_in_progress True");
    const { status, stdout } = await fleet.sh("master orch remove pillar='{node: web1}'");
    expect([status, stdout]).toEqual([
      1,
      expect.stringMatching(/web1 cannot be removed.*spare0 is busy \(update_in_progress\)/),
    ]);
    expect(await servers()).toEqual(["spare1", "web1"]);
    await fleet.ok("salt spare0 grains.delkey update_in_progress");
  });

  test("a dead node is removed too", async () => {
    await fleet.stop("web1");
    const { status, stdout } = await fleet.sh("master orch remove pillar='{node: web1}'");
    expect(status, stdout).toBe(0);
    expect([await servers(), named("lb")]).toEqual([
      ["spare0", "spare1"],
      ["bare", "lb", "spare0", "spare1"],
    ]);
  });

  test("an empty backend stops the render", async () => {
    await fleet.ok("salt spare1 grains.setval removal_in_progress True");
    const { status, stdout } = await fleet.sh("salt lb state.apply balancer pillar='{leaving: spare0}'");
    expect([status, stdout]).toEqual([1, expect.stringContaining("The backend would be empty")]);
    expect(await servers()).toEqual(["spare0", "spare1"]);
  });
});
