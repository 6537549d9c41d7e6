import fs from "node:fs";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";

const KEPT = "run/var/cache/saltern/master/minions/web/files";

test("cp.push keeps a minion's files in its own folder, within the master's limits", async () => {
  const content = Buffer.alloc(1_300_000, "0123456789abc");
  const files = { "out/logs/a.log": content, "out/logs/b.txt": "", "out/huge": Buffer.alloc(3 << 20) };
  const fleet = await startFleet({
    minions: ["web"],
    masterOptions: { file_recv: true, file_recv_max_size: 2 },
    files,
  });
  const refusal = async (words) => {
    const { status, stdout } = await fleet.sh(`salt web cp.push ${words} remove_source=True`);
    expect(status).toBe(1);
    return stdout;
  };

  await fleet.ok("salt web cp.push_dir $ROOT/out/logs glob='*.log' upload_path=/logs");
  expect(fs.readdirSync(fleet.path(`${KEPT}/logs`))).toEqual(["a.log"]);
  expect(fs.readFileSync(fleet.path(`${KEPT}/logs/a.log`)).equals(content)).toBe(true);
  await fleet.ok("salt web cp.push $ROOT/out/logs/b.txt remove_source=True");
  expect(fs.existsSync(fleet.path(`${KEPT}${fleet.root}/out/logs/b.txt`))).toBe(true);
  expect(await refusal("$ROOT/out/huge")).toContain("file_recv_max_size");
  expect(await refusal("$ROOT/out/logs/a.log upload_path=../../other/files/a")).toContain("leads out");

  await fleet.stop("master");
  fleet.write("etc/master", fleet.read("etc/master").replace("file_recv: true\n", ""));
  await fleet.start("master");
  await fleet.answering(["web"]);
  expect(await refusal("$ROOT/out/logs/a.log")).toContain("file_recv: True");
  expect(fs.readdirSync(fleet.path("out/logs"))).toEqual(["a.log"]);
});
