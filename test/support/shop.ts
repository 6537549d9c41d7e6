// The fleet of examples/rolling-upgrade, with a real HAProxy, for a whole test file.

import { afterAll, beforeAll } from "vitest";
import { startTraffic } from "../../master/demo/traffic.ts";
import { sharedFleet } from "./fleet.ts";
import { openShop } from "./shop-site.ts";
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
    shop.url = await openShop(fleet, nodes);
  });
  afterAll(() => shop.slack?.close());
  return shop;
}
