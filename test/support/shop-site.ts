// Puts the shop of examples/rolling-upgrade on a fleet, with a real HAProxy.
import fs from "node:fs";
import { which } from "../../shared/host/exec.ts";
import type { FleetSite } from "./fleet-site.ts";
import { claimPort } from "./ports.ts";

/** Adds the minion `lb` and the nodes, and gives the shop's URL. */
export async function openShop(fleet: FleetSite, nodes: readonly string[]): Promise<string> {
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
  return `http://127.0.0.1:${ports.lb}/`;
}
