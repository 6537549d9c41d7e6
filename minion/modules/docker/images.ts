import os from "node:os";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { call } from "../../../shared/functions/call.ts";
import { readIfThere } from "../../../shared/host/atomic.ts";
import { decodeText } from "../../../shared/host/text.ts";
import { parseJson } from "../../../shared/values/json.ts";
import { type Data, isDict, toPlain } from "../../../shared/values/value.ts";
import { at, type Engine, type Fields } from "./engine.ts";

export interface Image {
  readonly Id: string;
  readonly Config?: Fields | null;
}

type Logins = Record<string, { username?: string; password?: string; auth?: string }>;

export const findImage = (engine: Engine, reference: string): Promise<Image | undefined> =>
  engine.find(at`/images/${reference}/json`);

/** A registry's host, with all of Docker Hub's names as one. */
const registryAt = (address: string): string =>
  address.replace(/^\w+:\/\/|\/.*/g, "").replace(/^(hub|(index|registry-1)\.docker\.io)$/, "docker.io");

async function knownLogins({ context }: Engine): Promise<Logins> {
  const file = path.join(process.env.DOCKER_CONFIG || path.join(os.homedir(), ".docker"), "config.json");
  const bytes = readIfThere(file);
  const stored = bytes && parseJson(decodeText(bytes, file), file);
  const sources = [
    isDict(stored) ? stored.get("auths") : null,
    await call(context, "config.option", ["docker-registries"]),
  ];
  return Object.assign({}, ...sources.filter(isDict).map(toPlain));
}

/** Each registry's credentials, as the API takes them. */
export async function credentials(engine: Engine): Promise<Map<string, Fields>> {
  const entries = Object.entries(await knownLogins(engine)).map(([serveraddress, login]): [string, Fields] => {
    const [name, ...rest] = Buffer.from(login?.auth ?? "", "base64")
      .toString()
      .split(":");
    return [
      registryAt(serveraddress),
      { serveraddress, username: String(login?.username ?? name), password: String(login?.password ?? rest.join(":")) },
    ];
  });
  return new Map(entries.filter(([, { username }]) => username));
}

export const encodeHeader = (value: unknown): string =>
  Buffer.from(JSON.stringify(value)).toString("base64").replaceAll("+", "-").replaceAll("/", "_");

export async function pull(engine: Engine, reference: string): Promise<Data> {
  // With no tag, the engine would pull every one.
  const [, fromImage = "", tag = "latest"] =
    /^(.+?)(?:@(.+))$/.exec(reference) ?? /^(.+?)(?::([^/:]+))?$/.exec(reference) ?? [];
  const login = (await credentials(engine)).get(
    /^([^/]*[.:][^/]*|localhost)\//.test(fromImage) ? registryAt(fromImage) : "docker.io",
  );
  const headers = login && { "x-registry-auth": encodeHeader(login) };
  const reports = await engine.progress("/images/create", { query: { fromImage, tag }, headers });
  if (!(await findImage(engine, reference)))
    throw new UserError(`Docker pulled ${reference}, and still has no such image.`);
  const layers = (status: string): Data => {
    const ids = reports.filter((report) => report.status === status).map(({ id }) => id);
    return ids.length ? ids : undefined;
  };
  const Status = reports.map(({ status }) => /^Status: (.*)/.exec(String(status))?.[1]).find(Boolean);
  return { Layers: { Pulled: layers("Pull complete"), Already_Pulled: layers("Already exists") }, Status };
}
