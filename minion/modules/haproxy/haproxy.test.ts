import { spawn } from "node:child_process";
import fs from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { call, invoke } from "../../../shared/functions/call.ts";
import { request } from "../../../shared/host/http.ts";
import { toPlain } from "../../../shared/values/value.ts";
import { testContext } from "../../../test/support/context.ts";
import { serve } from "../../../test/support/http.ts";
import { needsProgram } from "../../../test/support/needs.ts";
import { claimPort } from "../../../test/support/ports.ts";
import { scratch, until } from "../../../test/support/scratch.ts";

/** HAProxy before one server, whose answers wait for `release`. */
async function start() {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const app = await serve(() => released);
  const [folder, port, adminPort] = [scratch(), await claimPort(), await claimPort()];
  const config = `global
    maxconn 50
    stats socket ${folder}/admin level admin
    stats socket ${folder}/user level user
    stats socket 127.0.0.1:${adminPort} level admin
defaults
    mode http
    timeout connect 100s
    timeout client 100s
    timeout server 100s
frontend site
    bind 127.0.0.1:${port}
    default_backend app
backend app
    server one 127.0.0.1:${app.port}
backend other
    server one 127.0.0.1:${app.port}
    server two 127.0.0.1:${app.port} weight 7
`;
  fs.writeFileSync(`${folder}/haproxy.cfg`, config);
  const child = spawn("haproxy", ["-db", "-f", `${folder}/haproxy.cfg`], { stdio: "ignore" });
  onTestFinished(() => {
    child.kill("SIGKILL");
    app.close();
  });
  const context = testContext({ options: { "haproxy.socket": `${folder}/admin` } });
  const ask = async (name, args = [], kwargs = {}) => toPlain(await call(context, `haproxy.${name}`, args, kwargs));
  await until("HAProxy", () => ask("list_frontends").catch(() => false));
  return { ask, context, app, release, folder, adminPort, url: `http://127.0.0.1:${port}/` };
}

describe.runIf(needsProgram("haproxy"))("the haproxy module", () => {
  test("lists, weighs, disables and enables servers", async () => {
    const { ask, context, adminPort } = await start();
    expect(await ask("list_frontends", [], { socket: `127.0.0.1:${adminPort}` })).toEqual(["site"]);
    expect(await ask("show_backends")).toBe("app\nother");
    expect(await ask("set_weight", ["two", "other", 3])).toBe("3 (initial 7)");
    expect(Object.keys(await ask("disable_server", ["one", "*"]))).toEqual(["app", "other"]);
    expect(await ask("get_backend", ["other"])).toMatchObject({ one: { status: "MAINT" }, two: { weight: 3 } });
    expect(await invoke(context, "haproxy.wait_state", ["app", "one", "up", 0])).toMatchObject({
      value: false,
      retcode: 1,
    });
    await ask("enable_server", ["one", "app"]);
    expect(await ask("wait_state", ["app", "one"])).toBe(true);
  });

  test("draining waits for an open request, which is answered", async () => {
    const { ask, app, release, url } = await start();
    const open = request(url);
    await until("the request", () => app.requests.length);
    await expect(ask("drain_server", ["one", "app", 0])).rejects.toThrow("still has 1 sessions");
    expect(await ask("list_servers", ["app"])).toContain("Status: DRAIN");
    const drained = ask("drain_server", ["one", "app"]);
    release();
    expect((await drained).app).toContain("Status: MAINT");
    expect((await open).status).toBe(200);
  });

  test("a guarded drain changes nothing where too few would stay up, or the server is disabled", async () => {
    const { ask } = await start();
    const drain = (name, guard) => ask("drain_server", [name, "other"], guard);
    const refusal = { refused: "0 servers of other would stay up, and min_available is 1." };
    expect(await drain("one", { min_available: "50%", along_with: ["one", "two"] })).toEqual(refusal);
    expect((await drain("one", { min_available: 1, if_enabled: true })).other).toContain("one Status: MAINT");
    expect(await drain("two", { min_available: 1 })).toEqual(refusal);
    expect(await drain("one", { if_enabled: true })).toEqual({ refused: "other/one is disabled already." });
    expect(await ask("get_backend", ["other"])).toMatchObject({ two: { status: "no check" } });
  });

  test("what HAProxy refuses is an error, and a name cannot carry a command", async () => {
    const { ask, folder } = await start();
    await expect(ask("disable_server", ["three", "other"])).rejects.toThrow("no server 'three'. It has: one, two");
    await expect(ask("disable_server", ["one", "app"], { socket: `${folder}/user` })).rejects.toThrow(
      "Permission denied",
    );
    await expect(ask("enable_server", ["one;disable server other/two", "app"])).rejects.toThrow("cannot be a name");
    await expect(ask("show_backends", [`${folder}/none`])).rejects.toThrow("Cannot reach HAProxy");
  });
});
