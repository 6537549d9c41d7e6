import { useEffect, useState } from "preact/hooks";
import type { Answer, RouteName } from "../../../api/v1/shapes/routes.ts";
import { call, changes, type Failure, failureOf, type Request, urlOf } from "./client.ts";
import { useStore, visible } from "./store.ts";

export interface Resource<Data> {
  /** The last answer. It stays while another query is on its way, and when that fails. */
  readonly data?: Data;
  readonly failure?: Failure;
}

export const OFTEN_MS = 2000;
export const SELDOM_MS = 5000;
/** The pause is at least this many times as long as the answer took, so that an open page never keeps a master busy. */
const REST = 10;
const LONGEST_PAUSE_MS = 30_000;

export interface Renewal<Data> {
  /** The pause before asking again. With none, it is asked again only while the master is away or in trouble. */
  readonly every?: number | ((data: Data) => number | false);
  /** Asks again when this changes. */
  readonly version?: unknown;
}

/** The answer of a GET route, kept up to date. */
export function useResource<Name extends RouteName>(
  name: Name,
  request: Request<Name> = {},
  { every, version }: Renewal<Answer<Name>> = {},
): Resource<Answer<Name>> {
  const [resource, setResource] = useState<Resource<Answer<Name>>>({});
  const [isVisible, changed] = [useStore(visible), useStore(changes)];
  useEffect(() => {
    if (!isVisible && resource.data) return;
    const stopped = new AbortController();
    let timer: number | undefined;
    async function ask(): Promise<void> {
      const began = performance.now();
      try {
        const data = await call(name, request, stopped.signal);
        stopped.signal.throwIfAborted();
        setResource({ data });
        const pause = typeof every === "function" ? every(data) : every;
        const rest = Math.min(REST * (performance.now() - began), LONGEST_PAUSE_MS);
        if (pause && isVisible) timer = setTimeout(ask, Math.max(pause, rest));
      } catch (error) {
        if (stopped.signal.aborted) return;
        const failure = failureOf(error);
        setResource(({ data }) => ({ data, failure }));
        if (!failure.status || failure.status >= 500) timer = setTimeout(ask, failure.status ? SELDOM_MS : OFTEN_MS);
      }
    }
    void ask();
    return () => {
      stopped.abort();
      clearTimeout(timer);
    };
  }, [urlOf(name, request), version, isVisible, changed]);
  return resource;
}
