// A fleet whose master serves the HTTP API on loopback, with users from a file.
import { forAllTests, forThisTest } from "./fleet.ts";
import { type FleetOptions, FleetSite } from "./fleet-site.ts";
import { claimPort } from "./ports.ts";
import type { Options } from "./site.ts";

export const EVERYTHING = [".*", "@runner", "@wheel", "@jobs"];
export const CLIENTS = "local local_async local_batch local_subset runner runner_async wheel wheel_async".split(" ");

export const passwordOf = (user: string): string => `${user}-pass-word`;

export interface ApiOptions extends FleetOptions {
  /** Each user's permission list. There is also `admin`, who may do everything. */
  readonly users?: Readonly<Record<string, readonly unknown[]>>;
  /** Goes into `rest_cherrypy`. */
  readonly api?: Options;
}

export interface Asking extends RequestInit {
  /** The user whose token is sent. */
  readonly as?: string;
  /** The body. The method is then POST by default. */
  readonly json?: unknown;
}

export class ApiSite extends FleetSite {
  /** With no slash at the end. */
  url = "";
  readonly #tokens = new Map<string, Promise<string>>();

  constructor(private readonly given: ApiOptions = {}) {
    super(given);
  }

  override async up(): Promise<this> {
    const users = { admin: EVERYTHING, ...this.given.users };
    const lines = Object.keys(users).map((user) => `${user}:${passwordOf(user)}\n`);
    this.write("users.txt", lines.join(""));
    const api = { host: "127.0.0.1", port: await claimPort(), ...this.given.api } as Options;
    this.url = `${api.ssl_crt ? "https" : "http"}://127.0.0.1:${api.port}${api.root_prefix ?? ""}`;
    const options = {
      rest_cherrypy: api,
      netapi_enable_clients: CLIENTS,
      external_auth: { file: { "^filename": "@ROOT@/users.txt", ...users } },
    };
    const own = Object.entries(options).filter(([name]) => !(name in (this.given.masterOptions ?? {})));
    this.configure("etc/master.d/api.conf", Object.fromEntries(own));
    return super.up();
  }

  /** Signs in, and gives the new session's token. */
  async login(username = "admin"): Promise<string> {
    const response = await this.fetch("/login", { json: { username, password: passwordOf(username), eauth: "file" } });
    if (!response.ok) throw new Error(`${username} could not sign in: ${await response.text()}`);
    return response.headers.get("X-Auth-Token") ?? "";
  }

  /** The token of one session that is kept for the user. */
  token(user = "admin"): Promise<string> {
    const token = this.#tokens.get(user) ?? this.login(user);
    this.#tokens.set(user, token);
    return token;
  }

  async fetch(path: string, { as, json, ...init }: Asking = {}): Promise<Response> {
    const headers = new Headers(init.headers);
    if (as) headers.set("X-Auth-Token", await this.token(as));
    if (json === undefined) return fetch(this.url + path, { ...init, headers });
    headers.set("Content-Type", "application/json");
    return fetch(this.url + path, { method: "POST", body: JSON.stringify(json), ...init, headers });
  }

  /** The JSON of an answer that must be a success. By default `admin` asks. */
  async ask<T = Record<string, unknown>>(path: string, asking: Asking = {}): Promise<T> {
    const response = await this.fetch(path, { as: "admin", ...asking });
    if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
    return (await response.json()) as T;
  }
}

/** The messages of an event stream, each as its fields. Leaving the loop closes it. */
export async function* messagesOf(response: Response): AsyncGenerator<Record<string, string>> {
  if (!response.ok || !response.body) throw new Error(`No stream, but ${response.status}: ${await response.text()}`);
  let rest = "";
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const blocks = (rest + text).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const block of blocks) {
      yield Object.fromEntries([...block.matchAll(/^(\w+): ([^\n]*)/gm)].map(([, name, value]) => [name, value]));
    }
  }
}

/** For the current test alone. */
export function startApi(options: ApiOptions = {}): Promise<ApiSite> {
  return forThisTest(new ApiSite(options));
}

/** For a whole file or `describe`: `const api = sharedApi({...})`, outside any test. */
export const sharedApi = (options: ApiOptions = {}): ApiSite => forAllTests(new ApiSite(options));
