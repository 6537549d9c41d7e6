import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import https from "node:https";
import os from "node:os";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { sharedFleet } from "../support/fleet.ts";
import { serve } from "../support/http.ts";
import { needsProgram } from "../support/needs.ts";

const fleet = sharedFleet({
  files: {
    "pillar/top.sls": "base:\n  'switch*': [device]\n  'os:SwitchOS':\n    - match: grain\n    - vendor\n",
    "pillar/vendor.sls": "vendor: acme\n",
    "salt/port.sls": "/ports/1:\n  rest.managed:\n    - data: {vlan: 7}\n/ports/2:\n  rest.absent: []\n",
    "etc/grains": "of_the_host: true\n",
    "etc/saltern.d/00-minion.conf": "grains: {also_of_the_host: true}\n",
    "etc/proxy.d/switch1/rack.conf": "grains: {rack: 4}\n",
  },
});
const resources = new Map<string, unknown>([
  ["/api/ping", {}],
  ["/api/grains", { os: "SwitchOS", ports: 48, id: "another" }],
  ["/api/ports/1", { vlan: 1, name: "uplink" }],
  ["/api/ports/2", { vlan: 1 }],
]);
let device: Awaited<ReturnType<typeof serve>>;

async function ask(words: string) {
  const { stdout, status } = await fleet.sh(`salt switch1 ${words} --static --out=json`);
  return { value: JSON.parse(stdout).switch1, status };
}

const alone = (id: string, words: string) => fleet.sh(`salt-call --local --proxyid ${id} ${words} --out=json`);

beforeAll(async () => {
  device = await serve(({ method, url, headers, body }) => {
    if (headers.authorization !== "Bearer sesame") return { status: 401 };
    if (method === "PUT") resources.set(url, JSON.parse(body));
    if (method === "DELETE" && resources.delete(url)) return { status: 204 };
    return resources.has(url) ? { body: JSON.stringify(resources.get(url)) } : { status: 404, body: "nothing here" };
  });
  fleet.write("pillar/device.sls", `proxy: {proxytype: rest, url: "${device.url}/api", token: sesame}\n`);
  fleet.configure("etc/proxy", {
    root_dir: "@ROOT@/run",
    master: "127.0.0.1",
    master_port: fleet.port,
    acceptance_wait_time: 1,
    file_roots: { base: ["@ROOT@/salt"] },
    pillar_roots: { base: ["@ROOT@/pillar"] },
  });
  await fleet.start("switch1", ["salt-proxy", "--proxyid", "switch1"]);
  await fleet.accept(["switch1"]);
});
afterAll(() => device.close());

test("a proxy has its device's grains and its own, and none of its host's", async () => {
  const { value: grains } = await ask("grains.items");
  expect(grains).toMatchObject({
    id: "switch1",
    os: "SwitchOS",
    ports: 48,
    kernel: "proxy",
    proxytype: "rest",
    rack: 4,
  });
  expect(Object.keys(grains).filter((name) => /host|ip|cpu|mem|nodename|machine|path/.test(name))).toEqual([]);
  expect((await ask("pillar.get vendor")).value).toBe("acme");
  expect((await fleet.sh("salt -G os:SwitchOS test.ping --out=txt")).stdout).toBe("switch1: True\n");
  expect(fs.existsSync(fleet.path("run/etc/saltern/pki/proxy/switch1/minion.key"))).toBe(true);

  await ask("grains.setval role edge");
  expect([fleet.read("etc/proxy.d/switch1/grains"), fleet.read("etc/grains")]).toEqual([
    "role: edge\n",
    "of_the_host: true\n",
  ]);
  resources.set("/api/grains", { os: "SwitchOS", ports: 24 });
  await ask("saltutil.refresh_grains");
  expect((await ask("grains.item ports role")).value).toEqual({ ports: 24, role: "edge" });
});

test("nothing runs on the proxy's host, by any way in", async () => {
  const mark = fleet.path("out/mark");
  fleet.write(
    "salt/host.sls",
    `guarded: {test.nop: [{onlyif: touch ${mark}}]}
creating: {test.nop: [{creates: ${os.tmpdir()}}]}
indirect: {module.run: [{file.touch: [${mark}]}]}
${mark}: {file.managed: []}
`,
  );
  fleet.write("salt/template.sls", `{% do salt['cmd.run']('touch ${mark}') %}\n`);
  const calls = [`cmd.run 'touch ${mark}'`, `cp.get_file salt://port.sls ${mark}`, "state.apply template"];
  for (const call of calls) {
    const { value, status } = await ask(call);
    expect(JSON.stringify(value), call).toContain("proxy's host");
    expect(status).not.toBe(0);
  }
  const results = Object.values<{ result: boolean; comment: string }>((await ask("state.apply host")).value);
  expect(results.map(({ result, comment }) => [result, comment])).toEqual(
    Array(4).fill([false, expect.stringContaining("proxy's host")]),
  );
  expect(fs.existsSync(mark)).toBe(false);
});

test("states predict, change the device, and then leave it alone", async () => {
  const changes = async (flags = "") =>
    Object.values<{ changes: object }>((await ask(`state.apply port ${flags}`)).value).map((one) => one.changes);
  const expected = [{ vlan: { old: 1, new: 7 } }, { removed: "/ports/2" }];
  expect(await changes("test=True")).toEqual(expected);
  expect(device.requests.filter(({ method }) => method !== "GET")).toEqual([]);
  expect(await changes()).toEqual(expected);
  expect(await changes()).toEqual([{}, {}]);
  expect((await ask("rest.get /ports/1")).value).toEqual({ vlan: 7, name: "uplink" });
});

test("a refused request or ping fails, and a path stays below the device's address", async () => {
  expect(await ask("rest.request GET /missing")).toEqual({ value: { status: 404, body: "nothing here" }, status: 1 });
  expect((await ask("rest.get ../other")).value).toContain("not a path below");
  resources.delete("/api/ping");
  onTestFinished(() => void resources.set("/api/ping", {}));
  expect(await ask("test.ping")).toEqual({ value: false, status: 1 });
  expect(fleet.logs()).not.toContain("sesame");
});

test("slips in the settings are named", async () => {
  fleet.write("etc/proxy.d/slip/x.conf", `proxy: {proxytype: rest, url: "${device.url}", tokn: x}\n`);
  fleet.write("etc/proxy.d/account/x.conf", "proxy: {proxytype: cloud}\n");
  expect((await alone("slip", "test.ping")).stderr).toContain("Did you mean 'token'");
  expect((await alone("account", "test.ping")).stderr).toContain("master proxy");
  expect((await alone("bare", "test.ping")).stderr).toContain("has no 'proxy: {proxytype");
  expect((await alone("../x", "test.ping")).stderr).toContain("cannot be a proxy's id");
  expect(await fleet.sh("minion proxy")).toMatchObject({ status: 2, stderr: expect.stringContaining("--proxyid") });
});

test.runIf(needsProgram("openssl"))("TLS is checked both ways, with basic authentication", async () => {
  const [cert, key] = [fleet.path("out/cert.pem"), fleet.path("out/key.pem")];
  const request = "req -x509 -newkey ed25519 -nodes -subj /CN=device -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-out", cert, "-keyout", key], { stdio: "ignore" });
  const pem = fs.readFileSync(cert);
  const server = https.createServer(
    { cert: pem, key: fs.readFileSync(key), ca: pem, requestCert: true },
    ({ headers }, response) => response.writeHead(headers.authorization === `Basic ${btoa("a:b")}` ? 200 : 401).end(),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `https://127.0.0.1:${server.address().port}`;
  async function pings(settings: object): Promise<boolean> {
    fleet.configure("etc/proxy.d/tls/x.conf", {
      proxy: { proxytype: "rest", url, username: "a", password: "b", ...settings },
    });
    return JSON.parse((await alone("tls", "test.ping")).stdout).local;
  }
  expect(await pings({ ca_bundle: cert, cert, key })).toBe(true);
  expect(await pings({ cert, key })).toBe(false);
  expect(await pings({ ca_bundle: cert })).toBe(false);
});

test("a tree's type in TypeScript is synced at the start, and only modules that say so are loaded", async () => {
  const head = 'import { call, defineFunction, text } from "saltern";\n';
  const define = (name: string, run: string, args = "{}") =>
    `export const ${name} = defineFunction({ summary: "", args: ${args}, run: ${run} });\n`;
  fleet.write(
    "salt/_proxy/lamp.ts",
    head +
      define("ping", "() => true") +
      define("grains", "() => ({ watts: 9 })") +
      define("shell", '({ line }) => "lamp ran " + line', "{ line: text() }"),
  );
  const run = define("run", '({ cmd }, context) => call(context, "proxy.call", ["shell", cmd])', "{ cmd: text() }");
  fleet.write("salt/_modules/cmd.ts", `${head}export const proxyEnabled = true;\n${run}`);
  fleet.write("salt/_modules/hostly.ts", head + define("act", "() => true"));
  fleet.write("etc/proxy.d/lamp/x.conf", "proxy: {proxytype: lamp}\n");
  await fleet.start("lamp", ["minion", "proxy", "--proxyid", "lamp"]);
  await fleet.accept(["lamp"]);
  expect((await fleet.sh("salt -G watts:9 cmd.run dim --out=txt")).stdout).toBe("lamp: lamp ran dim\n");
  expect((await fleet.sh("salt lamp hostly.act")).stdout).toContain("not available");
  await fleet.stop("lamp");
});

test.runIf(needsProgram("python3"))(
  "a type in Salt's Python form is opened before its first use, and closed after the job",
  async () => {
    fleet.write(
      "salt/_proxy/relay.py",
      `__proxyenabled__ = ["relay"]
DETAILS = {}
def init(opts):
    DETAILS["port"] = opts["proxy"]["port"]
def grains():
    return {"port": DETAILS["port"]}
def flip(name):
    return "%s on %s" % (name, DETAILS["port"])
def shutdown(opts):
    open("@ROOT@/out/closed", "a").write("closed\\n")
`,
    );
    fleet.write(
      "salt/_modules/relay.py",
      `__proxyenabled__ = ["relay"]
def __virtual__():
    return __opts__["proxy"]["proxytype"] == "relay"
def flip(name):
    return __proxy__["relay.flip"](name)
`,
    );
    fleet.write("etc/proxy.d/relay/x.conf", "proxy: {proxytype: relay, port: 3}\n");
    const said = async (words: string) => {
      const { stdout, stderr } = await alone("relay", words);
      return stdout ? JSON.parse(stdout).local : stderr;
    };
    expect(await said("saltutil.refresh_grains")).toBe(true);
    expect(await said("grains.get port")).toBe(3);
    expect(await said("relay.flip fan")).toBe("fan on 3");
    expect(fleet.read("out/closed")).toBe("closed\nclosed\n");
  },
);
