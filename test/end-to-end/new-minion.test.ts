import path from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { endedReactions } from "../support/reactions.ts";

const EXAMPLE = path.join(import.meta.dirname, "../../examples/new-minion");
const STARTS = "salt/minion/*/start";

const grains = (id: string, address: string) => ({ address, home: `@ROOT@/homes/${id}` });

test("the example sets each minion up once, and tells its neighbours and the monitor", async () => {
  const fleet = await startFleet({
    minions: { monitor: grains("monitor", "192.0.2.1") },
    masterOptions: {
      include: `${EXAMPLE}/master.d/*.conf`,
      file_roots: { base: [`${EXAMPLE}/salt`] },
      pillar_roots: { base: [`${EXAMPLE}/pillar`] },
      reconnect_grace: 600,
    },
  });
  const addresses = {
    "ams-db1": "192.0.2.2",
    "ams-web1": "192.0.2.3",
    "ber-web1": "192.0.2.4",
    "ams-web2": "192.0.2.5",
  };
  const add = (id: string, accept: boolean) => fleet.addMinion(id, { grains: grains(id, addresses[id]), accept });
  const together = ["ams-db1", "ams-web1", "ber-web1"];
  for (const id of together) await add(id, false);
  await fleet.accept(together);
  await endedReactions(fleet, STARTS, 4);
  await add("ams-web2", true);
  expect((await endedReactions(fleet, STARTS, 5)).map(({ status }) => status)).toEqual(Array(5).fill("succeeded"));

  const amsterdam = "127.0.0.1 localhost\n192.0.2.2 ams-db1\n192.0.2.3 ams-web1\n192.0.2.5 ams-web2\n";
  for (const id of ["ams-db1", "ams-web1", "ams-web2"]) expect(fleet.read(`homes/${id}/hosts`)).toBe(amsterdam);
  expect(fleet.read("homes/ber-web1/hosts")).toBe("127.0.0.1 localhost\n192.0.2.4 ber-web1\n");
  expect(JSON.parse(fleet.read("homes/monitor/targets.json"))).toEqual(addresses);
  expect(fleet.read("homes/ams-web2/motd")).toBe("This is ams-web2.\n");

  await fleet.stop("ams-web2");
  await fleet.start("ams-web2");
  expect((await endedReactions(fleet, STARTS, 6)).at(-1)).toMatchObject({ sender: "ams-web2", status: "empty" });
  expect(await fleet.json("master runs list --out=json")).toHaveLength(5);
});
