// The master, job and values that the recordings were made with.
import fs from "node:fs";
import { Float, toDict, tuple } from "../../shared/values/value.ts";
import { testMaster } from "../support/master.ts";
import { scratch } from "../support/scratch.ts";

export const JID = "20250102030405060708";

export const EVERY_KIND = new Map<unknown, unknown>([
  ["text", "naïve"],
  ["numbers", [0, -1, 2 ** 40, 1.5, new Float(1), 2n ** 70n]],
  [7, [true, false, null]],
  ["tuple", tuple(["a", 1])],
  ["bytes", Buffer.from([0, 255])],
  ["nested", toDict({ b: {}, a: [] })],
]);

export const JOB = {
  jid: JID,
  call: { function: "test.arg", args: [1], kwargs: toDict({ name: "x" }) },
  target: { expression: "old", type: "glob" },
  user: "root",
  extra: toDict({ ret: "syslog" }),
};

export function masterOfTheRecording() {
  const root = scratch({ "salt/web/motd": "hello\n", minion: "\x7fELF and so on" });
  fs.chmodSync(`${root}/salt/web/motd`, 0o644);
  return testMaster({ auto_accept: true, failhard: true, minion_binary: `${root}/minion` }, root);
}
