// A client of /api/v1 that checks every answer against its route's schema.
import * as v from "valibot";
import { Problem } from "../../master/api/v1/shapes/common.ts";
import { type Answer, BASE, ROUTES, type Route, type RouteName } from "../../master/api/v1/shapes/routes.ts";
import { messagesOf } from "./api.ts";

export interface Sending {
  readonly id?: string;
  readonly query?: Readonly<Record<string, unknown>>;
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

function checked<T>(schema: v.GenericSchema, answer: unknown): T {
  const { issues } = v.safeParse(schema, answer);
  if (issues) throw new Error(`${v.summarize(issues)}\n${JSON.stringify(answer)}`);
  return answer as T;
}

export class V1Client {
  constructor(
    private readonly url: () => string,
    private readonly token?: () => Promise<string>,
  ) {}

  async send(name: RouteName, { id = "", query = {}, body, headers, signal }: Sending = {}): Promise<Response> {
    const { method, path } = ROUTES[name];
    const given = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
    return fetch(`${this.url()}${BASE}${path.replace("{id}", encodeURIComponent(id))}?${new URLSearchParams(given)}`, {
      method,
      signal,
      body: typeof body === "string" ? body : JSON.stringify(body),
      headers: {
        "Content-Type": "application/json",
        ...(this.token && { Authorization: `Bearer ${await this.token()}` }),
        ...headers,
      },
    });
  }

  async ask<Name extends RouteName>(name: Name, sending?: Sending): Promise<Answer<Name>> {
    const response = await this.send(name, sending);
    if (!response.ok) throw new Error(`${name} gave ${response.status}: ${await response.text()}`);
    return checked(ROUTES[name].answer, await response.json());
  }

  /** The status and the message of a request that must fail. */
  async refusal(name: RouteName, sending?: Sending): Promise<string> {
    const response = await this.send(name, sending);
    return `${response.status} ${checked<Problem>(Problem, await response.json()).error}`;
  }

  /** Up to the event `end`. Leaving the loop closes the stream. */
  async *follow<Name extends RouteName>(name: Name, sending?: Sending): AsyncGenerator<Answer<Name> & { id: string }> {
    const { answer }: Route = ROUTES[name];
    for await (const { id = "", event, data } of messagesOf(await this.send(name, sending))) {
      if (event === "end") return;
      if (data) yield { ...checked<Answer<Name>>(answer, JSON.parse(data)), id };
    }
    throw new Error("The stream was cut off.");
  }

  /** Every item of a list, by pages. */
  async all(name: RouteName, query: Sending["query"]): Promise<unknown[]> {
    const found: unknown[] = [];
    let cursor: string | undefined;
    do {
      const { items, next } = (await this.ask(name, { query: { ...query, cursor } })) as Answer<"listRuns">;
      found.push(...items);
      cursor = next;
    } while (cursor);
    return found;
  }

  async ended(id: string): Promise<Answer<"getRun">> {
    for await (const _ of this.follow("followRun", { id }));
    return this.ask("getRun", { id });
  }

  async run(body: unknown): Promise<Answer<"getRun">> {
    return this.ended((await this.ask("startRun", { body })).run.id);
  }
}
