import fc from "fast-check";
import { expect, test } from "vitest";
import { countUp, nextWave } from "./waves.ts";

test("no wave takes a balancer below its minimum, or takes a node that someone disabled", () => {
  const conditions = fc.array(fc.constantFrom("up", "up", "up", "down", "disabled"), { minLength: 6, maxLength: 6 });
  const property = fc.property(
    fc.array(conditions, { minLength: 1, maxLength: 3 }),
    fc.nat(6),
    fc.nat(6),
    (all, size, least) => {
      const views = all.map((row, i) => ({
        balancer: `lb${i}`,
        servers: new Map(row.map((one, n) => [`n${n}`, one])),
      }));
      const waiting = [...views[0].servers.keys()];
      const { nodes } = nextWave(waiting, views, {
        size,
        minAvailable: () => least,
        ours: new Set(),
        serverOf: (node) => node,
      });
      expect(nodes.length).toBeLessThanOrEqual(size);
      for (const view of views) {
        const taken = nodes.map((node) => view.servers.get(node));
        expect(taken).not.toContain("disabled");
        expect(countUp(view) - taken.filter((one) => one === "up").length).toBeGreaterThanOrEqual(
          Math.min(least, countUp(view)),
        );
      }
    },
  );
  fc.assert(property, { seed: 7 });
});
