// The fleet of examples/rolling-upgrade, with a real HAProxy, for a whole test file.
import fs from "node:fs";
import { afterAll, beforeAll } from "vitest";
import { startTraffic } from "../../master/demo/traffic.ts";
import { which } from "../../shared/host/exec.ts";
import { sharedFleet } from "./fleet.ts";
import { claimPort } from "./ports.ts";
import { slackStandIn } from "./slack.ts";

export function sharedShop(size: number, options = {}) {
  const nodes = Array.from({ length: size }, (_, i) => `web${i}`);
  // Replaced below, so that the default never stands.
  const fleet = sharedFleet({ masterOptions: { ...options, "slack.api_url": "http://127.0.0.1:1/" } });
  const shop = {
    fleet,
    nodes,
    url: "",
    slack: undefined,
    releases: () => nodes.map((id) => fleet.read(`homes/${id}/release`).trim()),
    pids: () => nodes.map((id) => fleet.read(`homes/${id}/shop.pid`)),

    async statuses() {
      const { lb } = await fleet.json("salt lb haproxy.get_backend shop --out=json");
      return nodes.map((id) => lb[id].status.split(" ")[0]);
    },

    /** Runs `work` while clients keep requests open, and gives its outcome with their count. */
    async underLoad(work, { wait = 200, clients = 8 } = {}) {
      const stop = startTraffic(`${shop.url}?wait=${wait}`, clients);
      const outcome = await work().catch((error) => stop().then(() => Promise.reject(error)));
      return { ...outcome, ...(await stop()) };
    },
  };

  beforeAll(async () => {
    shop.slack = await slackStandIn();
    await fleet.stop("master");
    fleet.configure("etc/master.d/slack.conf", {
      "slack.api_url": shop.slack.apiUrl,
      "slack.api_key": shop.slack.token,
    });
    await fleet.start("master");
    fs.cpSync("examples/rolling-upgrade/salt", fleet.path("salt"), { recursive: true });
    const ports = {};
    for (const id of ["lb", ...nodes]) ports[id] = await claimPort();
    const addresses = Object.fromEntries(nodes.map((id) => [id, `127.0.0.1:${ports[id]}`]));
    fleet.configure("pillar/top.sls", { base: { "*": ["site"] } });
    fleet.configure("pillar/site.sls", {
      programs: { node: process.execPath, haproxy: which("haproxy") },
      nodes: addresses,
    });
    for (const id of ["lb", ...nodes]) {
      const grains = { roles: [id === "lb" ? "balancer" : "web"], home: `@ROOT@/homes/${id}`, port: ports[id] };
      await fleet.addMinion(id, { grains, options: { "haproxy.socket": "@ROOT@/admin.sock" }, accept: false });
    }
    await fleet.accept(["lb", ...nodes]);
    await fleet.ok("salt 'web*' state.apply && salt lb state.apply");
    shop.url = `http://127.0.0.1:${ports.lb}/`;
  });
  afterAll(() => shop.slack?.close());
  return shop;
}
