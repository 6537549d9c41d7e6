import fs from "node:fs";
import { expect, test } from "vitest";
import { DATA, KEYS } from "../compatibility/sample.ts";
import { startFleet } from "../support/fleet.ts";

test("a damaged SQLite file is kept as it is, and a bad backup disturbs no master", async () => {
  const fleet = await startFleet({ masterOptions: { store: "sqlite" } });
  await fleet.ok("salt-run event.send kept && master backup out/one && head -c -40 out/one > out/cut");
  expect((await fleet.sh("master restore -y out/cut")).stderr).toContain("out/cut: This backup is cut short");
  expect(fleet.read("master.log")).not.toContain("restore");

  await fleet.stop("master");
  const garbage = "garbage ".repeat(500);
  await fleet.ok(`rm -f ${DATA}/store.db* ${KEYS}/master.pem`);
  fleet.write(`${DATA}/store.db`, garbage);
  const [, kept] = /is in (\S+)/.exec(await fleet.ok("master restore -y out/one")) ?? [];
  expect(fs.readFileSync(`${kept}/store.db`, "utf8")).toBe(garbage);
  await fleet.start("master");
  expect(await fleet.ok("master events kept --after 0 --no-follow")).toContain('"kept"');
});
