import { expect, test } from "vitest";
import { call } from "../../../shared/functions/call.ts";
import { testContext } from "../../../test/support/context.ts";

test.each(["name\n/\nshop\n", "/\nshop\n"])("the virtual hosts of %j", async (stdout) => {
  const context = testContext({ exec: async () => ({ stdout }) as never });
  expect(await call(context, "rabbitmq.list_vhosts")).toEqual(["/", "shop"]);
});
