// A sample is a store as one format's release left it, its throw-away key, and what the commands and the API said of it then.
import fs from "node:fs";
import type { ApiSite } from "../support/api.ts";
import type { Site } from "../support/site.ts";

const HERE = "test/compatibility";

/** The master's own folders in a site. */
export const [DATA, KEYS] = ["run/var/lib/saltern/master", "run/etc/saltern/pki/master"];

/** With these options nothing in a sample expires, however old it is. */
export const FOR_EVER = { keep_jobs_seconds: 0, keep_runs_seconds: 0, keep_audit_seconds: 0, reconnect_grace: 86_400 };

/** To /api/v1. Its token is good only with the sample's store. */
export interface Request {
  readonly token: string;
  readonly path: string;
  readonly json?: unknown;
}

export interface Sample {
  readonly name: string;
  /** For a site. */
  readonly files: Record<string, Uint8Array>;
  /** By command line. */
  readonly answers: Record<string, object>;
  /** None before format 3. */
  readonly requests: readonly (Request & { readonly answer: object })[];
}

export function samples(): Sample[] {
  const names = fs.readdirSync(HERE).filter((name) => /^store-\d+$/.test(name));
  return names.map((name) => {
    const read = (file: string): Buffer => fs.readFileSync(`${HERE}/${name}/${file}`);
    const files = { [`${DATA}/store.db`]: read("store.db"), [`${KEYS}/store.key`]: read("store.key") };
    const json = (file: string) => JSON.parse(read(file).toString());
    const requests = fs.existsSync(`${HERE}/${name}/requests.json`) ? json("requests.json") : [];
    return { name, files, answers: json("answers.json"), requests };
  });
}

export async function ask(site: Site, question: string): Promise<unknown> {
  if (!question.startsWith("master events")) return site.json(`${question} --out=json`);
  const lines = (await site.ok(`${question} --out=json`)).trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}

export const send = <T = object>(site: ApiSite, { token, path, json }: Request): Promise<T> =>
  site.ask<T>(`/api/v1${path}`, { as: undefined, json, headers: { "X-Auth-Token": token } });
