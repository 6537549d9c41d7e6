// The block `rest_cherrypy`.
import fs from "node:fs";
import path from "node:path";
import ipaddr from "ipaddr.js";
import type { Config } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import {
  type Bound,
  flag,
  integer,
  kind,
  mapOf,
  optional,
  readAs,
  secret,
  text,
  words,
} from "../../shared/functions/args.ts";
import { type Problem, readArg } from "../../shared/functions/bind.ts";
import { nearest } from "../../shared/values/nearest.ts";
import { str } from "../../shared/values/repr.ts";
import { type Dict, isDict, toDict, truthy } from "../../shared/values/value.ts";
import { apiOptions } from "./api.options.ts";

const SHORTEST_SECRET = 16;

const between = (least: number, most: number) =>
  kind(`a whole number from ${least} to ${most}`, (value) => {
    const found = readAs(integer(), value);
    return found !== undefined && found >= least && found <= most ? found : undefined;
  })();

/** Gives `/a/b`, and for the root nothing. */
const urlPath = kind("a path of letters, digits and . _ ~ -", (value) =>
  typeof value === "string" && /^[\w.~/-]*$/.test(value) && !/(^|\/)\.+(\/|$)/.test(value)
    ? path.posix.join("/", value).replace(/\/$/, "")
    : undefined,
)();

const wordsThat = (type: string, holds: (word: string) => boolean) =>
  kind(type, (value) => {
    const found = readAs(words(), value);
    return found?.every(holds) ? found : undefined;
  })();

const addresses = wordsThat(
  "a list of IP addresses, networks such as 10.0.0.0/8, or '*'",
  (word) => word === "*" || ipaddr.isValid(word) || ipaddr.isValidCIDR(word),
);

const origins = wordsThat(
  "a list of origins such as https://ops.example.com, or '*'",
  (word) => word === "*" || (URL.canParse(word) && new URL(word).origin === word),
);

const addressesByUser = kind(`a mapping with only 'users', which gives each user ${addresses.type}`, (value) =>
  isDict(value) && value.size === 1 ? readAs(mapOf(addresses), value.get("users") ?? null) : undefined,
)();

const longText = kind(`text of at least ${SHORTEST_SECRET} characters`, (value) =>
  typeof value === "string" && value.length >= SHORTEST_SECRET ? value : undefined,
)();

const TABLE = {
  port: between(0, 65_535),
  host: optional(text(), "0.0.0.0"),
  ssl_crt: optional(text()),
  ssl_key: optional(text()),
  ssl_chain: optional(text()),
  disable_ssl: optional(flag(), false),
  root_prefix: optional(urlPath, ""),
  webhook_url: optional(urlPath, "/hook"),
  webhook_secret: optional(secret(longText)),
  webhook_disable_auth: optional(flag(), false),
  stats_disable_auth: optional(flag(), false),
  collect_stats: optional(flag(), false),
  enable_sessions: optional(flag(), true),
  static: optional(text()),
  static_path: optional(urlPath, "/static"),
  app: optional(text()),
  app_path: optional(urlPath, "/app"),
  favicon: optional(text()),
  max_request_body_size: optional(between(1, 2 ** 28), 1_048_576),
  max_connections: optional(between(1, 1_000_000), 1000),
  request_timeout: optional(between(1, 3600), 30),
  socket_queue_size: optional(between(1, 65_535), 511),
  cors_origin: optional(origins, []),
  authorized_ips: optional(addresses, []),
  trusted_proxies: optional(addresses, []),
  api_acl: optional(addressesByUser),
  log_access_file: optional(text()),
  log_error_file: optional(text()),
};

/** Settings of Salt's that tune CherryPy itself. Each gets a warning if it is on. */
const WITHOUT_EFFECT = new Map([
  ["debug", "Use log_level."],
  ["thread_pool", "Requests take no threads; max_connections bounds them."],
  ["queue_size", "Use socket_queue_size."],
  ["expire_responses", "An answer is waited for as long as its job runs."],
]);

/** Without one of these the API is open to more callers, or goes in clear, so a slip in its name is not passed over. */
const GUARDS = ["host", "ssl_crt", "ssl_key", "webhook_secret", "enable_sessions", "authorized_ips", "api_acl"];

export type Settings = Bound<typeof TABLE> & { readonly tls: boolean };

export const isLoopback = (host: string): boolean =>
  host === "localhost" || (ipaddr.isValid(host) && ipaddr.process(host).range() === "loopback");

export const settingError = (config: Config, message: string): UserError =>
  new UserError(`In rest_cherrypy, ${message}`, config.places.get("rest_cherrypy"));

function checkNames(block: Dict, config: Config, warn: (message: string) => void): void {
  for (const [key, value] of block) {
    const name = str(key);
    const instead = WITHOUT_EFFECT.get(name);
    if (instead && truthy(value)) warn(settingError(config, `Saltern does not act on '${name}'. ${instead}`).message);
    if (instead || Object.hasOwn(TABLE, name)) continue;
    const guess = nearest(name, Object.keys(TABLE));
    const error = settingError(config, `there is no setting '${name}'.${guess ? ` Did you mean '${guess}'?` : ""}`);
    if (guess && GUARDS.includes(guess) && !block.has(guess)) throw error;
    warn(error.message);
  }
}

function readBlock(block: Dict, config: Config): Settings {
  const problems: Problem[] = [];
  const entries = Object.entries(TABLE).map(([name, arg]) => [name, readArg(name, arg, block.get(name), problems)]);
  if (problems[0]) throw settingError(config, problems[0].message);
  const read = Object.fromEntries(entries) as Bound<typeof TABLE>;
  const tls = !read.disable_ssl && Boolean(read.ssl_crt || read.ssl_key || !isLoopback(read.host));
  if (tls && !(read.ssl_crt && read.ssl_key)) {
    throw settingError(config, "give both ssl_crt and ssl_key. Without TLS, set host: 127.0.0.1 or disable_ssl: True.");
  }
  if (read.webhook_secret && read.webhook_disable_auth) {
    throw settingError(config, "webhook_disable_auth would let in a sender without webhook_secret. Remove one.");
  }
  for (const name of ["webhook_url", "static_path", "app_path"] as const) {
    if (!read[name]) throw settingError(config, `'${name}' cannot be the root.`);
  }
  for (const name of ["static", "app", "favicon"] as const) {
    if (read[name] && !fs.existsSync(read[name])) throw settingError(config, `'${name}' is not there: ${read[name]}.`);
  }
  return { ...read, tls };
}

/** Nothing if the API is off. */
export function configuredSettings(config: Config, warn: (message: string) => void): Settings | undefined {
  const { rest_cherrypy: block, netapi_enable_clients } = apiOptions.read(config);
  if (!truthy(block ?? null)) return undefined;
  if (!isDict(block)) throw settingError(config, "the settings must be a mapping, such as {port: 8000}.");
  checkNames(block, config, warn);
  if (!netapi_enable_clients.length) {
    warn("netapi_enable_clients lists no client, so Salt's routes run nothing. The dashboard does not need it.");
  }
  return readBlock(block, config);
}

/** For the dashboard of a master whose API is off. */
export const loopbackSettings = (config: Config, port = 0): Settings =>
  readBlock(toDict({ host: "127.0.0.1", port }), config);
