// The Docker Engine API.
import type { Readable } from "node:stream";
import { messageOf, UserError } from "../../../shared/errors.ts";
import { type ArgTable, type Bound, number, optional } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { UnreachableError, whenReachable } from "../../../shared/functions/reachable.ts";
import { setting } from "../../../shared/functions/setting.ts";
import type { Plan, StateDefinition } from "../../../shared/functions/state.ts";
import { request } from "../../../shared/host/http.ts";
import type { Plain } from "../../../shared/values/value.ts";

export type Fields = { [name: string]: Plain | undefined };

export interface Ask {
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  readonly json?: unknown;
  readonly tar?: Readable;
  readonly headers?: Readonly<Record<string, string>>;
  /** How much longer than usual the engine may be silent. */
  readonly extraSeconds?: number;
}

class NotFoundError extends UserError {}

/** What a request gives, or undefined if the engine has no such thing. */
export const ifThere = <T>(asked: Promise<T>): Promise<T | undefined> =>
  asked.catch((error) => (error instanceof NotFoundError ? undefined : Promise.reject(error)));

/** A path whose values are single segments, whatever they hold. */
export const at = (parts: TemplateStringsArray, ...names: string[]): string =>
  String.raw(parts, ...names.map(encodeURIComponent));

const client_timeout = optional(number("How many seconds the engine may be silent."), 60);

export class Engine {
  constructor(
    readonly context: Context,
    private readonly timeoutSeconds: number,
  ) {}

  async ask<T = void>(method: string, path: string, ask: Ask = {}): Promise<T> {
    const body = await this.#send(method, path, ask);
    return body.trim() ? JSON.parse(body) : (undefined as T);
  }

  find<T>(path: string): Promise<T | undefined> {
    return ifThere(this.ask<T>("GET", path));
  }

  /** For pulls, builds and loads, which answer with status 200 and then report, a line at a time, how they went. */
  async progress(path: string, ask: Ask): Promise<Fields[]> {
    const lines = (await this.#send("POST", path, ask)).split("\n").filter((line) => line.trim());
    const reports: Fields[] = lines.map((line) => JSON.parse(line));
    const failure = reports.find((report) => report.error || report.errorDetail);
    if (failure) throw new UserError(`Docker: ${failure.error ?? (failure.errorDetail as Fields).message}`);
    return reports;
  }

  async #place(): Promise<{ address: string; base: string; socketPath?: string }> {
    const address =
      (await setting(this.context, "docker.url")) ?? (process.env.DOCKER_HOST || "unix:///var/run/docker.sock");
    const version = await setting(this.context, "docker.version");
    const prefix = version && version !== "auto" ? `/v${version}` : "";
    const [, scheme, rest = ""] = /^(unix|tcp|http):\/\/(.+?)\/?$/.exec(address) ?? [];
    if (scheme === "unix") return { address, base: `http://docker${prefix}`, socketPath: rest.replace(/^\/*/, "/") };
    if (scheme && !process.env.DOCKER_TLS_VERIFY) return { address, base: `http://${rest}${prefix}` };
    throw new UserError(
      "Docker is reached through unix://PATH, or tcp://HOST:PORT with no TLS. Set the option docker.url.",
    );
  }

  async #send(
    method: string,
    path: string,
    { query = {}, json, tar, headers, extraSeconds = 0 }: Ask,
  ): Promise<string> {
    const { address, base, socketPath } = await this.#place();
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const search = new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]));
    const { status, body } = await request(`${base}${path}${search.size ? `?${search}` : ""}`, {
      ...{ method, socketPath, body: JSON.stringify(json), stream: tar, followRedirects: false },
      headers: { "content-type": tar ? "application/x-tar" : "application/json", ...headers },
      timeoutSeconds: this.timeoutSeconds + extraSeconds,
      signal: this.context.job.signal,
    }).catch((error) => {
      throw new UnreachableError(
        `Docker did not answer at ${address}: ${messageOf(error).replace(/^.*? failed: /, "")}`,
      );
    });
    const said = body.toString();
    // 304 says that a container was already started or stopped.
    if (status < 300 || status === 304) return said;
    const message = said.startsWith("{") ? JSON.parse(said).message : said.trim() || `status ${status}`;
    throw new (status === 404 ? NotFoundError : UserError)(`Docker: ${message}`);
  }
}

const TESTED = "Tested against a stand-in written from the Engine API's documents, not against Docker.";

type Planner<Table extends ArgTable> = (args: Bound<Table>, engine: Engine) => Promise<Plan>;

export function dockerState<const Table extends ArgTable>(definition: {
  readonly summary: string;
  readonly notes?: string;
  readonly args: Table;
  readonly aliases?: Readonly<Record<string, string>>;
  readonly plan: Planner<Table>;
  readonly onWatch?: Planner<Table>;
}): StateDefinition {
  const hook =
    (planner: Planner<Table>): StateDefinition["plan"] =>
    (args, context) =>
      whenReachable(() => planner(args as Bound<Table>, new Engine(context, args.client_timeout as number)));
  return {
    ...definition,
    notes: [definition.notes ?? [], TESTED].flat().join(" "),
    args: { ...definition.args, client_timeout },
    plan: hook(definition.plan),
    onWatch: definition.onWatch && hook(definition.onWatch),
  };
}
