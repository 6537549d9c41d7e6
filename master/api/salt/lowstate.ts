// A lowstate is one call as a mapping: its `client`, and what that client takes.
import { typeWord } from "../../../shared/cli/arguments.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, type Data, type Dict, isDict, isList } from "../../../shared/values/value.ts";
import type { Credentials, Principal } from "../../access/access.ts";
import { apiOptions } from "../api.options.ts";
import { authenticate, principalOf } from "../auth.ts";
import type { ApiContext } from "../context.ts";
import { HttpError } from "../errors.ts";
import type { Client } from "./client.ts";
import * as onMinions from "./local.ts";
import { bodyText, contentType, FORM, readBody } from "./media.ts";
import * as onMaster from "./on-master.ts";

export const CLIENTS: ReadonlyMap<string, Client> = new Map(Object.entries({ ...onMinions, ...onMaster }));

const NOT_ARGUMENTS = ["client", "username", "password", "eauth", "token"];

/** One mapping counts as a list of one. */
export async function readLowstates(c: ApiContext): Promise<Dict[]> {
  if (contentType(c) === FORM && /^\s*[[{]/.test(await bodyText(c))) {
    throw new HttpError(400, "The body was sent as a form. For JSON, send 'Content-Type: application/json'.");
  }
  const body = await readBody(c);
  const all = isDict(body) && body.size ? [body] : body;
  if (!isList(all) || !all.every(isDict)) throw new HttpError(400, "Lowstates must be a list of mappings, or one.");
  return all;
}

export function credentialsIn(low: Dict | undefined): Credentials | undefined {
  const [username, password, eauth] = ["username", "password", "eauth"].map((name) => low?.get(name) ?? null);
  if (username === null || password === null || eauth === null) return undefined;
  return { username: str(username ?? ""), password: str(password ?? ""), eauth: str(eauth ?? "") };
}

/** Who sent a lowstate: by its own token or password, or else by the request's token. */
export function senderOf(c: ApiContext, low: Dict): Promise<Principal> {
  const [token, credentials] = [low.get("token"), credentialsIn(low)];
  if (token) return principalOf(c, str(token));
  return credentials ? authenticate(c, credentials) : principalOf(c);
}

export function clientNamed(c: ApiContext, name: string): Client {
  const client = CLIENTS.get(name);
  if (name === "ssh") throw new HttpError(400, "The client 'ssh' is not supported. Use salt-ssh on the master.");
  if (!client) throw new HttpError(400, `Invalid client specified: '${name}'`);
  if (apiOptions.read(c.var.master.config).netapi_enable_clients.includes(name)) return client;
  throw new HttpError(400, `Client disabled: '${name}'. List it in the master's option netapi_enable_clients.`);
}

/** What a client is given. A form has only text, so its `arg` and `kwarg` are typed as on the command line. */
export function argumentsIn(c: ApiContext, low: Dict): Dict {
  const given = new Map([...low].filter(([name]) => !NOT_ARGUMENTS.includes(str(name))));
  if (contentType(c) !== FORM) return given;
  const [arg, kwarg] = [given.get("arg"), given.get("kwarg")];
  if (arg) given.set("arg", asList(arg).map(str).map(typeWord));
  if (kwarg) given.set("kwarg", typeWord(str(kwarg)));
  return given;
}

/** Runs them in turn. None starts unless every sender is known and every lowstate well-formed. */
export async function runLowstates(
  c: ApiContext,
  lowstates: readonly Dict[],
  sender: (low: Dict) => Principal | Promise<Principal> = () => c.var.principal,
): Promise<Data[]> {
  const ready = [];
  for (const low of lowstates) {
    const principal = await sender(low);
    ready.push({ principal, work: clientNamed(c, str(low.get("client") ?? null))(argumentsIn(c, low)) });
  }
  const results: Data[][] = [];
  for (const { principal, work } of ready) {
    results.push(await work({ principal, master: c.var.master, gone: c.req.raw.signal }));
  }
  return results.flat();
}
