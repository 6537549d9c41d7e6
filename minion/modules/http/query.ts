// Salt's `http.query`: its arguments, and the shape of its answer.
import fs from "node:fs";
import { UserError } from "../../../shared/errors.ts";
import {
  anyValue,
  type Bound,
  dict,
  flag,
  listOf,
  mapOf,
  number,
  oneOf,
  optional,
  secret,
  text,
  unsupported,
} from "../../../shared/functions/args.ts";
import { call } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { replaceFile } from "../../../shared/host/atomic.ts";
import { type HttpRequest, type HttpResponse, request } from "../../../shared/host/http.ts";
import { parseJson } from "../../../shared/values/json.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, type Dict, isDict, type Value } from "../../../shared/values/value.ts";

const noCookies = unsupported("send a Cookie header with header_dict.");
const noRendering = unsupported("render the text in the template that makes the call.");

export const requestArguments = {
  method: optional(text("The HTTP method."), "GET"),
  params: optional(dict("Added to the query string.")),
  data: optional(secret(anyValue("The body: text, or a mapping to send as a form."))),
  data_file: optional(text("A file on this machine to send as the body.")),
  header_dict: optional(secret(mapOf(text(), "Headers."))),
  header_list: optional(secret(listOf(text(), "Headers, each as `Name: value`."))),
  username: optional(text("For basic authentication.")),
  password: optional(secret(text("For basic authentication."))),
  agent: optional(text("The User-Agent header.")),
  verify_ssl: optional(flag("Check the server's certificate."), true),
  ca_bundle: optional(text("A file of authorities to trust.")),
  cert: optional(listOf(text(), "A file with a client certificate and its key, or a list of the two files.")),
  timeout: optional(number("Seconds of silence after which a request fails. Default 60.")),
  opts: optional(dict("`http_request_timeout` or `http_connect_timeout`, read as `timeout`.")),
  backend: optional(oneOf(["tornado", "requests", "urllib2"], "Any of Salt's; they are one client here.")),
  raise_error: optional(flag("Whether a status outside 2xx is an error."), true),
  decode: optional(flag("Parse the body, and give it as `dict`."), false),
  decode_type: optional(oneOf(["auto", "json", "yaml", "plain"], "How to parse it."), "auto"),
  decode_body: optional(flag("Give the body as text and not as bytes."), true),
  headers: optional(flag("Give the answer's headers."), false),
  text: optional(flag("Give the body as `text` too."), false),
  text_out: optional(text("A file to save the body in.")),
  cookies: noCookies,
  persist_session: noCookies,
  data_render: noRendering,
  header_render: noRendering,
  header_file: unsupported("use header_dict."),
  formdata: unsupported("send the encoded form as data, with its Content-Type."),
  stream: unsupported("use cp.get_url to download a file."),
};

type Query = Bound<typeof requestArguments>;

export interface Answer {
  readonly [key: string]: Value | undefined;
  readonly status?: number;
  readonly error?: string;
}

const pairs = (fields: Dict): [string, string][] =>
  [...fields].flatMap(([name, value]) => asList(value).map((one): [string, string] => [str(name), str(one)]));

function timeoutOf({ timeout, opts }: Query): number | undefined {
  const known = ["http_request_timeout", "http_connect_timeout"];
  const other = [...(opts?.keys() ?? [])].find((name) => !known.includes(str(name)));
  if (other !== undefined) throw new UserError(`'opts' takes only ${known.join(" and ")}, not '${str(other)}'.`);
  return timeout ?? known.map((name) => Number(str(opts?.get(name) ?? 0))).find((seconds) => seconds > 0);
}

function requestOf(query: Query, context: Context): HttpRequest {
  const { data = null, username, password = "", agent } = query;
  const written =
    data === null || data instanceof Uint8Array
      ? data
      : isDict(data)
        ? String(new URLSearchParams(pairs(data)))
        : str(data);
  const body = query.data_file ? fs.readFileSync(query.data_file) : (written ?? undefined);
  const listed = (query.header_list ?? []).map((line) => line.split(/:\s*(.*)/s));
  const headers: Record<string, string> = {};
  if (body !== undefined) headers["content-type"] = "application/x-www-form-urlencoded";
  if (username !== undefined)
    headers.authorization = `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
  if (agent) headers["user-agent"] = agent;
  for (const [name = "", value = ""] of [...(query.header_dict ?? []), ...listed]) headers[name.toLowerCase()] = value;
  const [cert, key = cert] = (query.cert ?? []).map((file) => fs.readFileSync(file));
  const tls = { verify: query.verify_ssl, ca: query.ca_bundle && fs.readFileSync(query.ca_bundle), cert, key };
  const method = query.method.toUpperCase();
  return { method, headers, body, timeoutSeconds: timeoutOf(query), signal: context.job.signal, ...tls };
}

async function decoded({ body, headers }: HttpResponse, query: Query, context: Context): Promise<Value | undefined> {
  const type = query.decode_type === "auto" ? (headers["content-type"] ?? "json") : query.decode_type;
  if (type.includes("json")) return parseJson(body.toString());
  if (type.includes("xml")) throw new UserError("'decode' cannot parse XML. Leave it out, and read `body`.");
  return type.includes("yaml") ? call(context, "slsutil.deserialize", ["yaml", body.toString()]) : undefined;
}

/** A request that fails is an answer with `error`; one that got no status has the status 0. */
export async function ask(url: string, query: Query, context: Context): Promise<Answer> {
  const options = requestOf(query, context);
  const search = query.params?.size
    ? `${url.includes("?") ? "&" : "?"}${new URLSearchParams(pairs(query.params))}`
    : "";
  let response: HttpResponse;
  try {
    response = await request(url + search, options);
  } catch (error) {
    context.job.signal.throwIfAborted();
    if (error instanceof UserError) return { status: 0, error: error.message };
    throw error;
  }
  const { status } = response;
  const body = query.decode_body ? response.body.toString() : response.body;
  if (query.raise_error && (status < 200 || status > 299)) {
    return { status, error: `HTTP ${status}`, text: query.text ? body : undefined };
  }
  if (query.text_out) replaceFile(query.text_out, response.body);
  const parsed = query.decode ? await decoded(response, query, context) : undefined;
  const named = Object.entries(response.headers).map(([name, value]): [Value, Value] => {
    return [name.replace(/\b[a-z]/g, (letter) => letter.toUpperCase()), String(value)];
  });
  const asText = query.text || (query.decode && parsed === undefined);
  return {
    body,
    status,
    headers: query.headers ? new Map(named) : undefined,
    dict: parsed,
    text: asText ? body : undefined,
  };
}

export const waitArguments = {
  wait_for: optional(number("Seconds to keep trying."), 300),
  request_interval: optional(number("Seconds between tries."), 0.25),
};
