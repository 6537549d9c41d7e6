// What a route's handler is given, and what it gives.
import { UserError } from "../../../shared/errors.ts";
import type { Principal } from "../../access/access.ts";
import type { Master } from "../../services.ts";
import type { ApiContext } from "../context.ts";
import { HttpError } from "../errors.ts";
import type { Answer, Checked, RouteName, Routes } from "./shapes/routes.ts";

/** `master` has all rights: it only adds to what `principal` has shown. */
export interface Asker {
  readonly master: Master;
  readonly principal: Principal;
}

export interface Request<Name extends RouteName> extends Asker {
  readonly c: ApiContext;
  /** The `{id}` of the path. */
  readonly id: string;
  readonly query: Checked<Name, "query">;
  readonly body: Checked<Name, "body">;
}

/** `id` is the cursor after the message. The `last` one is followed by the event `end`. */
export type Stream<Data> = (signal: AbortSignal) => AsyncIterable<{ id: number; data: Data; last?: boolean }>;

type Given<Name extends RouteName> = Routes[Name] extends { open: true }
  ? Omit<Request<Name>, "principal">
  : Request<Name>;

export type Handler<Name extends RouteName> = (
  request: Given<Name>,
) => Promise<Routes[Name] extends { stream: true } ? Stream<Answer<Name>> : Answer<Name>>;

export const notFound = (what: string, id: string): HttpError => new HttpError(404, `There is no ${what} '${id}'.`);

/** For `catch`: gives a status to the services' plain errors that begin so. */
export const answerWith =
  (status: HttpError["status"], beginning: string) =>
  (error: unknown): never => {
    const isOne = error instanceof UserError && error.constructor === UserError && error.message.startsWith(beginning);
    throw isOne ? new HttpError(status, error.message) : error;
  };

/** The first `limit` of what follows a cursor. Give it one more than that, if there is one. */
export function page<Item>(
  rest: readonly Item[],
  limit: number,
  cursorOf: (item: Item) => string,
): { items: Item[]; next?: string } {
  const items = rest.slice(0, limit);
  const last = items.at(-1);
  return { items, next: rest.length > limit && last ? cursorOf(last) : undefined };
}
