import { expect, test } from "vitest";
import { call } from "../../../shared/functions/call.ts";
import { toPlain } from "../../../shared/values/value.ts";
import { testContext } from "../../../test/support/context.ts";

const TRACE = `traceroute to far.test (192.0.2.9), 30 hops max, 60 byte packets
 1  gate.test (192.0.2.1)  0.512 ms  0.4 ms  0.3 ms
 2  * * *
 3  * far.test (192.0.2.9)  7.25 ms *
`;

test("traceroute gives each hop, also one that answers in part", async () => {
  const context = testContext({ exec: async () => ({ stdout: TRACE }) as never });
  expect(toPlain(await call(context, "network.traceroute", ["far.test"]))).toEqual([
    { count: 1, hostname: "gate.test", ip: "192.0.2.1", ms1: 0.512, ms2: 0.4, ms3: 0.3 },
    { count: 2, hostname: "*" },
    { count: 3, hostname: "far.test", ip: "192.0.2.9", ms1: 7.25 },
  ]);
  await expect(call(context, "network.dig", ["-f/etc/passwd"])).rejects.toThrow("does not start with '-'");
});
