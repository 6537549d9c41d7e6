import { expect, test } from "vitest";
import type { Config } from "../../shared/config/config.ts";
import { type Data, toDict } from "../../shared/values/value.ts";
import { isAmong } from "./addresses.ts";
import { configuredSettings } from "./settings.ts";

function read(rest_cherrypy: Data, warn = (_: string): void => {}) {
  const written = toDict({ rest_cherrypy, netapi_enable_clients: ["local"] });
  const places = new Map([["rest_cherrypy", { file: "master", line: 7 }]]);
  const config: Config = { role: "master", id: "boss", directory: "/", root: "/", written, places };
  return configuredSettings(config, warn);
}

const LOCAL = { port: 8000, host: "127.0.0.1" };

test("the API is off by default, and without TLS only on loopback or by name", () => {
  for (const off of [undefined, null, false, {}]) expect(read(off)).toBeUndefined();
  for (const host of ["127.0.0.1", "localhost", "::1"]) expect(read({ port: 8000, host })?.tls).toBe(false);
  expect(read({ port: 8000, disable_ssl: true, ssl_crt: "a", ssl_key: "b" })?.tls).toBe(false);
  expect(read({ ...LOCAL, ssl_crt: "a", ssl_key: "b" })?.tls).toBe(true);
});

test.each<[Data, string]>([
  [{ port: 8000 }, "give both ssl_crt and ssl_key"],
  [{ ...LOCAL, ssl_crt: "a" }, "give both ssl_crt and ssl_key"],
  [{ host: "127.0.0.1" }, "'port' is required"],
  [{ ...LOCAL, port: 70_000 }, "'port' must be a whole number from 0 to 65535"],
  [{ ...LOCAL, authorised_ips: [] }, "there is no setting 'authorised_ips'. Did you mean 'authorized_ips'?"],
  [{ port: 8000, disable_ssl: true, hosts: "::1" }, "there is no setting 'hosts'. Did you mean 'host'?"],
  [{ ...LOCAL, api_acls: {} }, "there is no setting 'api_acls'"],
  [8000, "the settings must be a mapping"],
  [{ ...LOCAL, authorized_ips: ["office"] }, "'authorized_ips' must be a list of IP addresses"],
  [{ ...LOCAL, api_acl: { user: { ann: ["::1"] } } }, "'api_acl' must be a mapping with only 'users'"],
  [{ ...LOCAL, cors_origin: "example.com" }, "'cors_origin' must be a list of origins"],
  [{ ...LOCAL, root_prefix: "/a/:b" }, "'root_prefix' must be a path"],
  [{ ...LOCAL, webhook_url: "/" }, "'webhook_url' cannot be the root"],
  [{ ...LOCAL, webhook_secret: "short" }, "'webhook_secret' must be text of at least 16 characters."],
  [{ ...LOCAL, webhook_secret: "x".repeat(16), webhook_disable_auth: true }, "webhook_disable_auth would let in"],
  [{ ...LOCAL, static: "/no/such/folder" }, "'static' is not there"],
])("%j is refused with its place", (block, message) => {
  expect(() => read(block)).toThrow(`master, line 7: In rest_cherrypy, ${message}`);
});

test("a setting that tunes CherryPy gets a warning if it is on", () => {
  const warnings: string[] = [];
  read({ ...LOCAL, thread_pool: 100, debug: false }, (warning) => warnings.push(warning));
  expect(warnings).toEqual([expect.stringContaining("does not act on 'thread_pool'")]);
});

test("an unknown setting that opens nothing gets one warning", () => {
  const warnings: string[] = [];
  const block = { ...LOCAL, websockets: true, colect_stats: true, hosts: "::1" };
  expect(read(block, (warning) => warnings.push(warning))).toMatchObject({ ...LOCAL, collect_stats: false });
  expect(warnings).toEqual([
    "master, line 7: In rest_cherrypy, there is no setting 'websockets'.",
    expect.stringContaining("'colect_stats'. Did you mean 'collect_stats'?"),
    expect.stringContaining("there is no setting 'hosts'"),
  ]);
});

test("addresses match across their spellings", () => {
  expect(isAmong("::ffff:10.1.2.3", ["fd00::/8", "10.0.0.0/8"])).toBe(true);
  expect(isAmong("::1", ["0:0:0:0:0:0:0:1"])).toBe(true);
  expect(isAmong("10.1.2.3", ["10.1.2.30", "fd00::/8"])).toBe(false);
});
