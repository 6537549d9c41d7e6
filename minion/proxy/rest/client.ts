// Requests to a REST device, with the address, credentials and certificates in its settings.
import fs from "node:fs";
import { messageOf, UserError } from "../../../shared/errors.ts";
import { type Bound, flag, mapOf, number, optional, secret, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { request } from "../../../shared/host/http.ts";
import { parseJson, toJson } from "../../../shared/values/json.ts";
import type { Value } from "../../../shared/values/value.ts";
import { settingsOf } from "../settings.ts";

const SETTINGS = {
  url: secret(text("The address that all paths are below.")),
  username: optional(text("For basic authentication.")),
  password: optional(secret(text("For basic authentication.")), ""),
  token: optional(secret(text("A bearer token."))),
  headers: optional(secret(mapOf(text(), "Sent with every request."))),
  verify_ssl: optional(flag("False accepts any certificate."), true),
  ca_bundle: optional(text("A PEM file of the authorities to trust.")),
  cert: optional(text("A PEM file with a client certificate.")),
  key: optional(text("A PEM file with its key, if `cert` does not hold it.")),
  timeout: optional(number("How many seconds the device may be silent."), 30),
  ping_path: optional(text("What `test.ping` gets."), "/ping"),
  grains_path: optional(text("What gives the grains, as a JSON object. Empty for none."), "/grains"),
};

type Settings = Bound<typeof SETTINGS>;

export async function restSettings(context: Context): Promise<Settings> {
  const settings = await settingsOf(context, "rest", SETTINGS);
  if (!/^https?:\/\//i.test(settings.url) || !URL.canParse(settings.url))
    throw new UserError("The proxy's 'url' must be an http:// or https:// address.");
  if (settings.token && settings.username) throw new UserError("Give the proxy a 'token' or a 'username', not both.");
  return settings;
}

export interface DeviceRequest {
  readonly method?: string;
  readonly path: string;
  /** Sent as JSON. */
  readonly data?: Value;
  readonly params?: ReadonlyMap<string, string>;
  readonly headers?: ReadonlyMap<string, string>;
}

export interface Answer {
  readonly status: number;
  /** Decoded if it is JSON, else text. */
  readonly body: Value;
}

/** The device gave no answer at all. */
export class SilenceError extends UserError {}

export const isSuccess = ({ status }: Answer): boolean => status >= 200 && status < 300;

/** The credentials go with every request, so no path may lead away from the device's address. */
function addressOf({ url }: Settings, { path, params = new Map() }: DeviceRequest): string {
  const base = new URL(url);
  base.pathname = base.pathname.replace(/\/*$/, "/");
  const address = new URL(`./${path.replace(/^\/+/, "")}`, base);
  if (/^\w+:\/\//.test(path) || !address.pathname.startsWith(base.pathname))
    throw new UserError(`'${path}' is not a path below the device's url.`);
  for (const [name, value] of params) address.searchParams.append(name, value);
  return address.href;
}

function headersOf({ token, username, password, headers }: Settings, asked: DeviceRequest): Record<string, string> {
  const all = new Map([["accept", "application/json"]]);
  if (asked.data !== undefined) all.set("content-type", "application/json");
  if (token) all.set("authorization", `Bearer ${token}`);
  if (username) all.set("authorization", `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`);
  for (const [name, value] of [...(headers ?? []), ...(asked.headers ?? [])]) all.set(name.toLowerCase(), value);
  return Object.fromEntries(all);
}

function readPem(setting: string, file: string | undefined): Buffer | undefined {
  try {
    return file === undefined ? undefined : fs.readFileSync(file);
  } catch (error) {
    throw new UserError(`The proxy's '${setting}' cannot be read: ${messageOf(error)}`);
  }
}

function decode(body: Buffer): Value {
  try {
    return parseJson(body.toString().replace(/^\uFEFF/, ""));
  } catch {
    return body.toString();
  }
}

export async function askDevice(context: Context, asked: DeviceRequest): Promise<Answer> {
  const settings = await restSettings(context);
  const cert = readPem("cert", settings.cert);
  const { status, body } = await request(addressOf(settings, asked), {
    method: asked.method?.toUpperCase(),
    headers: headersOf(settings, asked),
    body: asked.data === undefined ? undefined : toJson(asked.data),
    followRedirects: false,
    timeoutSeconds: settings.timeout,
    signal: context.job.signal,
    verify: settings.verify_ssl,
    ca: readPem("ca_bundle", settings.ca_bundle),
    cert,
    key: readPem("key", settings.key) ?? cert,
  }).catch((error) => Promise.reject(new SilenceError(messageOf(error))));
  return { status, body: decode(body) };
}

/** The body of an answer that must be a success. */
export function bodyOf(answer: Answer, { method = "GET", path }: DeviceRequest): Value {
  if (isSuccess(answer)) return answer.body;
  const said = typeof answer.body === "string" ? answer.body : toJson(answer.body);
  throw new UserError(`The device answered ${method} ${path} with ${answer.status}. ${said.slice(0, 300)}`.trim());
}

export const insist = async (context: Context, asked: DeviceRequest): Promise<Value> =>
  bodyOf(await askDevice(context, asked), asked);
