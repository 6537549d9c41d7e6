import { expect, test } from "vitest";
import { PROTOCOL_VERSION } from "../../shared/protocol/messages.ts";
import { judgeMaster } from "./doctor.ts";

test("an older master fails, and a clock that is off warns", () => {
  expect(judgeMaster({ version: PROTOCOL_VERSION + 1, time: 0 }, 60_000).map(([verdict]) => verdict)).toEqual([
    "ok",
    "ok",
  ]);
  expect(judgeMaster({ version: PROTOCOL_VERSION - 1, time: 300_000 }, 0)).toEqual([
    ["FAIL", "protocol", expect.stringContaining("Upgrade the master")],
    ["warn", "clock", expect.stringContaining("300 s behind")],
  ]);
});
