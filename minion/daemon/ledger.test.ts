import fs from "node:fs";
import { expect, test } from "vitest";
import { ownFolder } from "../../shared/config/config.ts";
import { float } from "../../shared/values/value.ts";
import { testContext } from "../../test/support/context.ts";
import { Ledger, loadResult, saveResult } from "./ledger.ts";

test("a new ledger knows the open jobs and results of the last, and ignores a torn line", () => {
  const { config } = testContext();
  const first = new Ledger(config);
  for (const jid of ["1", "2", "../3\n"]) first.begin(jid, true);
  for (const jid of ["1", "../3\n"]) saveResult(config, { jid, value: float(1), retcode: 0 });
  first.end("1");
  first.close();
  fs.appendFileSync(`${ownFolder(config, "data")}/ledger`, "+4");

  const second = new Ledger(config);
  second.close();
  expect([second.id, [...second.open]]).toEqual([first.id, ["2", "../3\n"]]);
  expect(["1", "2", "../3\n"].map((jid) => loadResult(config, jid)?.value)).toEqual([undefined, undefined, float(1)]);
});

test("no part of a result that was cut short loads", () => {
  const { config } = testContext();
  new Ledger(config).close();
  const file = `${ownFolder(config, "data")}/results/1`;
  saveResult(config, { jid: "1", value: ["a text", "long ".repeat(20), float(1)], retcode: 300, output: "highstate" });
  for (let size = fs.statSync(file).size - 1; size >= 0; size--) {
    fs.truncateSync(file, size);
    expect(loadResult(config, "1"), `${size} bytes`).toBeUndefined();
  }
});

test("lines outlast the blanks that they are written over", () => {
  const { config } = testContext();
  const jids = Array.from({ length: 1000 }, (_, jid) => String(jid).padStart(20, "0"));
  const first = new Ledger(config);
  for (const jid of jids) first.begin(jid, false);
  first.close();
  const second = new Ledger(config);
  second.close();
  expect([...second.open]).toEqual(jids);
});

test("it stays small, and one that was removed has a new id", () => {
  const { config } = testContext();
  const file = `${ownFolder(config, "data")}/ledger`;
  const ledger = new Ledger(config);
  ledger.begin("long", false);
  for (let jid = 0; jid < 2100; jid++) {
    ledger.begin(String(jid), false);
    ledger.end(String(jid));
  }
  ledger.close();
  expect(fs.readFileSync(file, "utf8").trimEnd()).toMatch(/^.{36}\n\+long\n.{0,3000}$/s);
  fs.rmSync(file);
  const next = new Ledger(config);
  next.close();
  expect(next.id).not.toBe(ledger.id);
});
