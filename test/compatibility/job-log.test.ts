// A new binary takes over what the old one left. version-1/data is a minion's data folder, as that release wrote it.
import fs from "node:fs";
import { expect, test } from "vitest";
import { Ledger, loadResult } from "../../minion/daemon/ledger.ts";
import { TO_DAEMON } from "../../minion/daemon/local.ts";
import { bootId, findRunning } from "../../minion/running.ts";
import { readUpgrade } from "../../minion/upgrade/record.ts";
import type { Config } from "../../shared/config/config.ts";
import { checkParams } from "../../shared/protocol/methods.ts";
import { scratch } from "../support/scratch.ts";
import { EVERY_KIND } from "./scene.ts";

const [DONE, RUNNING] = ["20250102030405060702", "20250102030405060703"];

function leftByVersion1(): [Config, data: string] {
  const root = scratch();
  const data = `${root}/var/lib/saltern/minion`;
  fs.cpSync(new URL("version-1/data", import.meta.url), data, { recursive: true });
  return [{ role: "minion", id: "old", directory: root, root, written: new Map(), places: new Map() }, data];
}

test("the jobs that version 1 started are known, with their results", () => {
  const [config, data] = leftByVersion1();
  const id = fs.readFileSync(`${data}/ledger`, "utf8").slice(0, 36);
  const ledger = new Ledger(config);
  ledger.close();
  expect([ledger.id, [...ledger.open]]).toEqual([id, [DONE, RUNNING]]);
  expect(loadResult(config, DONE)).toEqual({ jid: DONE, value: EVERY_KIND, retcode: 2, output: "highstate" });
});

test("a job that a worker of version 1 is running is found", () => {
  const [config, data] = leftByVersion1();
  const file = `${data}/running/${RUNNING}`;
  const ticks = fs
    .readFileSync("/proc/self/stat", "utf8")
    .replace(/^.*\) /s, "")
    .split(" ")[19];
  const note = fs.readFileSync(file, "utf8");
  fs.writeFileSync(
    file,
    note.replace(/"pid": ?\d+/, `"pid": ${process.pid}`).replace(/"[0-9a-f-]{36} \d+"/, `"${bootId()} ${ticks}"`),
  );
  expect(findRunning(config, RUNNING)?.shown.get("fun")).toBe("cmd.run");
});

test("the upgrade that version 1 began is read", () => {
  expect(readUpgrade(leftByVersion1()[0])).toMatchObject({ installed: "/usr/bin/minion", outcome: { result: true } });
});

test("what a worker of version 1 asks of its daemon is understood", () => {
  const asked = {
    master: { method: "file.environments", params: {} },
    pillar: {},
    refreshPillar: {},
    refreshGrains: {},
    deliver: { jid: DONE },
    event: { tag: "a", data: null },
    restart: {},
    executable: {},
    upgrade: {},
  };
  for (const [name, params] of Object.entries(asked))
    expect(checkParams(name, TO_DAEMON[name].params, params)).toMatchObject(params);
});
