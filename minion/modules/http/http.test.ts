import { expect, onTestFinished, test } from "vitest";
import { invoke } from "../../../shared/functions/call.ts";
import { toPlain } from "../../../shared/values/value.ts";
import { testContext } from "../../../test/support/context.ts";
import { serve } from "../../../test/support/http.ts";
import { claimPort } from "../../../test/support/ports.ts";

async function start(answer) {
  const server = await serve(answer);
  onTestFinished(server.close);
  const context = testContext();
  const run = async (name, args, kwargs = {}) => {
    const { value, retcode } = await invoke(context, name, args, kwargs);
    return { value: toPlain(value), retcode };
  };
  const state = async (name, kwargs) => Object.values((await run("state.single", [name, server.url], kwargs)).value)[0];
  return { server, run, state };
}

test("a query sends what it is given, and decodes the answer", async () => {
  const { server, run } = await start(() => ({ headers: { "content-type": "application/json" }, body: '{"a": 1}' }));
  const kwargs = {
    method: "post",
    params: { q: "a&b" },
    data: { x: "1 2" },
    username: "u",
    password: "p",
    decode: true,
    status: true,
  };
  expect(await run("http.query", [server.url], kwargs)).toEqual({
    value: { body: '{"a": 1}', status: 200, dict: { a: 1 } },
    retcode: 0,
  });
  expect(server.requests).toMatchObject([
    { method: "POST", url: "/?q=a%26b", body: "x=1+2", headers: { authorization: "Basic dTpw" } },
  ]);
});

test("a bad status and a closed port both fail", async () => {
  const { server, run } = await start(() => ({ status: 503 }));
  expect(await run("http.query", [server.url])).toEqual({ value: { status: 503, error: "HTTP 503" }, retcode: 1 });
  const closed = await run("http.query", [`http://127.0.0.1:${await claimPort()}/secret`]);
  expect(closed).toEqual({ value: { error: expect.stringContaining("ECONNREFUSED") }, retcode: 1 });
  expect(closed.value.error).not.toContain("secret");
});

test("a password does not follow a redirect to another server", async () => {
  const other = await start(() => ({ body: "there" }));
  const { server, run } = await start(() => ({ status: 302, headers: { location: other.server.url } }));
  expect((await run("http.query", [server.url], { username: "u" })).value).toEqual({ body: "there" });
  expect(other.server.requests[0].headers.authorization).toBeUndefined();
});

test("the states check status and body, wait, and ask nothing in a dry run", async () => {
  let asked = 0;
  const { state } = await start(() => (++asked < 3 ? { status: 503 } : { body: "<h1>Up</h1>" }));
  expect([(await state("http.query", { status: 200, test: true })).result, asked]).toEqual([null, 0]);
  expect(await state("http.query", { status: 200 })).toMatchObject({
    result: false,
    comment: "The status is 503, not 200.",
  });
  expect(await state("http.wait_for_successful_query", { match: "<h1>Up", request_interval: 0 })).toMatchObject({
    result: true,
    changes: {},
  });
  expect((await state("http.wait_for_successful_query", { status: 200, match: "Down", wait_for: 0 })).result).toBe(
    false,
  );
});
