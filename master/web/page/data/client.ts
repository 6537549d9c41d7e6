// Calls the routes of /api/v1 by name, with the types of their table.
import type { Problem } from "../../../api/v1/shapes/common.ts";
import { type Answer, BASE, type Body, type Query, ROUTES, type RouteName } from "../../../api/v1/shapes/routes.ts";
import type { Abilities, Session } from "../../../api/v1/shapes/session.ts";
import { Store } from "./store.ts";

export interface Request<Name extends RouteName> {
  readonly id?: string;
  readonly query?: Query<Name>;
  readonly body?: Body<Name>;
}

export class Failure extends Error {
  /** The status is 0 when the master did not answer. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const failureOf = (error: unknown): Failure =>
  error instanceof Failure ? error : new Failure(500, String(error));

export const session = new Store<Session | undefined>(undefined);
export const reachable = new Store(true);
/** Counts the changes made from this page, after each of which whatever is shown is asked for again. */
export const changes = new Store(0);

/** For hiding what would only be refused. The master checks each request by itself. */
export const may = (ability: keyof Abilities): boolean => session.value?.user?.may[ability] ?? false;

/** What a proxy says when the master behind it is away. */
const NO_MASTER = [502, 503, 504];
/** The header `Date` has whole seconds, so a smaller difference of the clocks means nothing. */
const LEAST_SKEW_MS = 3000;
let skew = 0;

/** The time by the master's clock. */
export const now = (): number => Date.now() + skew;

export function urlOf<Name extends RouteName>(name: Name, { id = "", query }: Request<Name>): string {
  const given = Object.entries(query ?? {}).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, String(value)]],
  );
  const path = ROUTES[name].path.replace("{id}", encodeURIComponent(id));
  return `..${BASE}${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

async function send<Name extends RouteName>(
  name: Name,
  request: Request<Name>,
  signal?: AbortSignal,
): Promise<{ status: number; text: string }> {
  const response = await fetch(urlOf(name, request), {
    method: ROUTES[name].method,
    headers: { "Content-Type": "application/json", "X-CSRF-Token": session.value?.csrf ?? "" },
    body: JSON.stringify(request.body),
    signal,
  }).catch(() => undefined);
  const ahead = Date.parse(response?.headers.get("Date") ?? "") - Date.now();
  const text = await response?.text().catch(() => undefined);
  signal?.throwIfAborted();
  const answered = !!response && text !== undefined && !NO_MASTER.includes(response.status);
  reachable.set(answered);
  if (!answered) throw new Failure(0, "The master did not answer.");
  skew = Math.abs(ahead) > LEAST_SKEW_MS ? ahead : 0;
  return { status: response.status, text };
}

/** A proxy's refusal is not JSON. */
function problemIn(text: string): Partial<Problem> {
  try {
    return JSON.parse(text);
  } catch {
    return {};
  }
}

export async function call<Name extends RouteName>(
  name: Name,
  request: Request<Name> = {},
  signal?: AbortSignal,
): Promise<Answer<Name>> {
  const { status, text } = await send(name, request, signal);
  if (status === 200) return JSON.parse(text);
  if (status === 401 && session.value?.user) session.set({ kinds: session.value.kinds });
  throw new Failure(status, problemIn(text).error ?? `The master answered with status ${status}.`);
}

export const refresh = (): void => changes.set(changes.value + 1);

export const change = <Name extends RouteName>(name: Name, request: Request<Name>): Promise<Answer<Name>> =>
  call(name, request).finally(refresh);
