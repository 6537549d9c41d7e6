// The settings of `rest_cherrypy`, and the server's bounds.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { ApiSite, messagesOf, passwordOf, sharedApi, startApi } from "../support/api.ts";
import { forThisTest } from "../support/fleet.ts";
import { needsProgram } from "../support/needs.ts";
import { claimPort } from "../support/ports.ts";
import { scratch, until } from "../support/scratch.ts";

const FRIEND = "https://ops.example.com";

function connect(api: ApiSite, request: string): net.Socket {
  const socket = net.connect(Number(new URL(api.url).port), "127.0.0.1");
  socket.write(request.replaceAll("\n", "\r\n"));
  return socket;
}

describe("behind a prefix", () => {
  const api = sharedApi({
    users: { remote: [".*"] },
    masterOptions: { netapi_enable_clients: null },
    api: {
      root_prefix: "/salt",
      app: "@ROOT@/gui/index.html",
      static: "@ROOT@/gui/static",
      favicon: "@ROOT@/gui/icon.ico",
      webhook_url: "/notify",
      webhook_disable_auth: true,
      stats_disable_auth: true,
      max_request_body_size: 1_000_000,
      request_timeout: 600,
      cors_origin: FRIEND,
      trusted_proxies: ["127.0.0.1"],
      authorized_ips: ["127.0.0.0/8", "10.0.0.1"],
      api_acl: { users: { remote: ["10.0.0.1"], "*": ["*"] } },
      log_access_file: "@ROOT@/access.log",
      log_error_file: "@ROOT@/error.log",
    },
    files: { "gui/index.html": "<p>app", "gui/icon.ico": "icon", "gui/static/a b.js": "let a;" },
  });
  const status = async (...request: Parameters<ApiSite["fetch"]>) => (await api.fetch(...request)).status;

  test("every route is below it", async () => {
    for (const path of ["", "/", "/ui/", "/stats"]) expect([path, await status(path)]).toEqual([path, 200]);
    expect((await fetch(new URL("/login", api.url))).status).toBe(404);
    expect([await status("/notify/x", { json: {} }), await status("/hook/x", { json: {} })]).toEqual([200, 404]);
  });

  test("no client is on until netapi_enable_clients lists it", async () => {
    const response = await api.fetch("/jobs", { as: "admin" });
    expect(await response.json()).toEqual({
      status: 400,
      return: expect.stringContaining("Client disabled: 'runner'"),
    });
    expect(api.logs()).toContain("netapi_enable_clients lists no client");
  });

  test("a site's own pages are served, and nothing beside them", async () => {
    const page = async (path: string, Accept = "*/*") => (await api.fetch(path, { headers: { Accept } })).text();
    const browser = "text/html,*/*;q=0.8";
    for (const got of [page("/app"), page("/app/deep"), page("/", browser)]) expect(await got).toBe("<p>app");
    expect(await page("/ui/", browser)).not.toBe("<p>app");
    expect(await page("/favicon.ico")).toBe("icon");
    const script = await api.fetch("/static/a b.js", { headers: { Range: "bytes=99-" } });
    expect([script.headers.get("Content-Type"), await script.text()]).toEqual([
      "text/javascript; charset=utf-8",
      "let a;",
    ]);
    expect(await status("/static/a b.js", { headers: { "If-None-Match": script.headers.get("ETag") ?? "" } })).toBe(
      304,
    );
    expect(await status("/static/none.html", { headers: { Accept: browser } })).toBe(404);
    expect(await status("/static/..%2f..%2fusers.txt")).toBe(404);
  });

  test("a cookie counts for our pages, for named origins and for curl, and for no other page", async () => {
    const Cookie = `session_id=${await api.token()}`;
    const post = (headers: Record<string, string>) => status("/", { json: [], headers: { Cookie, ...headers } });
    expect(await post({})).toBe(200);
    expect(await post({ Origin: new URL(api.url).origin })).toBe(200);
    expect(await post({ Origin: "https://proxy.example.com", "Sec-Fetch-Site": "same-origin" })).toBe(200);
    expect(await post({ Origin: FRIEND, "Sec-Fetch-Site": "same-site" })).toBe(200);
    expect(await post({ Origin: "http://127.0.0.1:1" })).toBe(403);
    expect(await post({ Origin: "null" })).toBe(403);
    expect(await post({ "Sec-Fetch-Site": "same-site" })).toBe(403);
    expect(await status("/events", { headers: { Cookie, "Sec-Fetch-Site": "cross-site" } })).toBe(401);
    const shared = async (Origin: string) =>
      (await api.fetch("/", { method: "OPTIONS", headers: { Origin } })).headers.get("Access-Control-Allow-Origin");
    expect([await shared(FRIEND), await shared("https://other.example.com")]).toEqual([FRIEND, null]);
  });

  test("addresses are checked as the proxy reports them", async () => {
    const json = { username: "remote", password: passwordOf("remote"), eauth: "file" };
    const from = (address: string) => ({ "X-Forwarded-For": address });
    expect(await status("/", { headers: from("10.0.0.1, 10.0.0.2") })).toBe(403);
    expect(await status("/login", { json })).toBe(401);
    const token = (await api.fetch("/login", { json, headers: from("10.0.0.1") })).headers.get("X-Auth-Token") ?? "";
    expect(await status("/", { json: [], headers: { "X-Auth-Token": token, ...from("10.0.0.1") } })).toBe(200);
    expect(await status("/", { json: [], headers: { "X-Auth-Token": token } })).toBe(401);
  });

  test("a body is limited, with or without a length", async () => {
    const start = "POST /salt/notify HTTP/1.1\nHost: x\nConnection: close\n";
    const firstLine = async (request: string) => {
      const socket = connect(api, start + request).on("error", () => {});
      const [answer] = await once(socket, "data");
      socket.destroy();
      return String(answer).split("\r")[0];
    };
    const chunked = (size: number) => `Transfer-Encoding: chunked\n\n${size.toString(16)}\n${"x".repeat(size)}\n`;
    expect(await firstLine("Content-Length: 1000001\n\n")).toContain(" 413 ");
    expect(await firstLine(chunked(1_000_001))).toContain(" 413 ");
    expect(await firstLine(`${chunked(10)}0\n\n`)).toContain(" 200 ");
    expect(await firstLine("\n")).toContain(" 200 ");
    const yaml = { method: "POST", body: "- a\n".repeat(20_000), headers: { "Content-Type": "text/yaml" } };
    expect(await status("/login", yaml)).toBe(413);
  });

  test("a reader that takes no events holds back no one, and loses none", async () => {
    const token = await api.token();
    const stalled = connect(api, `GET /salt/events?token=${token} HTTP/1.0\n\n`);
    await once(stalled, "readable");
    const messages = messagesOf(await api.fetch("/events", { as: "admin" }));
    const COUNT = 12;
    for (let i = 1; i <= COUNT; i++) await api.fetch(`/notify/big/${i}`, { method: "POST", body: "x".repeat(900_000) });
    for await (const { tag } of messages) if (tag?.endsWith(`big/${COUNT}`)) break;
    let read = "";
    for await (const chunk of stalled) {
      read += chunk;
      if (read.slice(-chunk.length - 50).includes(`big/${COUNT}\n`)) break;
    }
    expect(read.match(/^tag: .*big/gm)).toHaveLength(COUNT);
    await until("the log", () => /admin .*"GET \/salt\/events HTTP\/1.0" 200/.test(api.read("access.log")));
    expect(api.read("access.log")).not.toContain(token);
  });

  test("a refusal is logged with its cause", async () => {
    await api.fetch("/keys");
    expect(api.read("error.log")).toMatch(/^127.0.0.1 - - \[.*"GET \/salt\/keys HTTP\/1.1" 401 "Sign in/m);
    expect(api.logs()).not.toContain("[ERROR");
  });
});

test("a client that stalls is cut off, and enable_sessions removes the routes of sessions", async () => {
  const api = await startApi({ api: { request_timeout: 1, enable_sessions: false } });
  const stalling = ["", "GET / HTTP/1.1\nHost:", "POST /run HTTP/1.1\nHost: x\nContent-Length: 9\n\n["];
  for (const said of await Promise.all(stalling.map((request) => text(connect(api, request))))) {
    expect(said).toMatch(/^(HTTP\/1.1 408 |$)/);
  }
  await until("a 404 for /login", async () => (await api.fetch("/login").catch(() => {}))?.status === 404);
  expect(api.logs()).not.toContain("[ERROR");
});

test("a faulty block leaves the API off, and the master serves its minions", async () => {
  const api = await startApi({
    minions: { web1: {} },
    api: { ssl_crt: "@ROOT@/none.crt", ssl_key: "@ROOT@/none.key" },
  });
  expect(await api.json("salt web1 test.ping --out=json")).toEqual({ web1: true });
  expect(api.logs()).toMatch(/ERROR.*The API and the dashboard are off.*api\.conf, line 1.*'ssl_crt' cannot be read/);
  await expect(once(connect(api, ""), "connect")).rejects.toThrow("ECONNREFUSED");
  expect(await api.sh("master ui")).toMatchObject({ stdout: "", stderr: expect.stringContaining("'ssl_crt' cannot") });
});

test("a master starts while another program has the API's port", async () => {
  const port = await claimPort();
  const other = net.createServer().listen(port, "127.0.0.1");
  onTestFinished(() => void other.close());
  await once(other, "listening");
  const api = await startApi({ api: { port } });
  expect(await api.json("salt-run manage.up --out=json")).toEqual([]);
  expect(api.logs()).toMatch(/The API and the dashboard are off.*EADDRINUSE/);
});

test("a restore ends the open streams, and the port then serves the backup's sessions", async () => {
  const api = await startApi();
  const kept = await api.login();
  await api.ok("master backup out/one");
  const lost = await api.login();
  const stream = connect(api, `GET /events?token=${kept} HTTP/1.0\n\n`).on("error", () => {});
  await once(stream, "data");
  await api.ok("master restore -y out/one");
  await until("the end of the stream", () => stream.destroyed);
  const status = async (token: string) =>
    (await api.fetch("/jobs", { headers: { "X-Auth-Token": token } }).catch(() => {}))?.status;
  await until("the port", async () => (await status(kept)) === 200);
  expect(await status(lost)).toBe(401);
});

test.runIf(needsProgram("openssl", "curl"))("TLS takes up a renewed certificate, and curl its cookie", async () => {
  const folder = scratch();
  const api = new ApiSite({ api: { ssl_crt: `${folder}/crt`, ssl_key: `${folder}/key` } });
  const issue = `openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=api -addext subjectAltName=IP:127.0.0.1 -keyout ${folder}/key -out ${folder}/crt && cp ${folder}/crt trusted`;
  await api.ok(issue);
  await forThisTest(api);
  const curl = `curl -sSf --noproxy '*' --cacert trusted -b cookies -c cookies ${api.url}`;
  const headers = await api.ok(`${curl}/login -i -d username=admin -d password=${passwordOf("admin")} -d eauth=file`);
  expect(headers).toMatch(/^X-Auth-Token: \w+/m);
  expect(headers).toMatch(/^set-cookie: .*; Secure/im);
  const works = async () =>
    expect(await api.json(`${curl} -d client=runner -d fun=manage.up`)).toEqual({ return: [[]] });
  await works();
  await api.ok(issue);
  await works();
  fs.writeFileSync(`${folder}/crt`, "half written");
  await works();
  expect(api.logs()).toContain("The API keeps its old certificate");
});
