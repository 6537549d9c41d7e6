// Every view, filter and selection is in the address, after its `#`, so that each can be linked to.
import { useEffect, useState } from "preact/hooks";

export type Query = Readonly<Record<string, string | undefined>>;

export interface Address {
  readonly path: readonly string[];
  readonly query: Query;
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part; // A stray `%` is then a name that nothing has.
  }
}

export function parseAddress(hash: string): Address {
  const [, path = "", query] = /^#?([^?]*)(.*)$/s.exec(hash) ?? [];
  return { path: path.split("/").filter(Boolean).map(decoded), query: Object.fromEntries(new URLSearchParams(query)) };
}

export function encode(path: readonly string[], query: Query = {}): string {
  const given = Object.entries(query).filter((pair): pair is [string, string] => !!pair[1]);
  return path.map(encodeURIComponent).join("/") + (given.length ? `?${new URLSearchParams(given)}` : "");
}

export const link = (path: readonly string[], query?: Query): string => `#/${encode(path, query)}`;

export const here = (): Address => parseAddress(location.hash);

/** A link to this view, with a part of its query changed. */
export const varied = (changes: Query): string => link(here().path, { ...here().query, ...changes });

export const go = (href: string): void => location.assign(href);

/** As `go`, but Back does not return here. */
export const replace = (href: string): void => location.replace(href);

export function useAddress(): Address {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return parseAddress(hash);
}
