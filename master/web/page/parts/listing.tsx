import type { ComponentChildren } from "preact";
import type { Resource } from "../data/resource.ts";
import { here, varied } from "../shell/address.ts";
import { Loaded } from "./states.tsx";

interface Props<Item> {
  readonly from: Resource<{ readonly items: readonly Item[]; readonly next?: string }>;
  readonly none: ComponentChildren;
  /** Whether it is sorted by name, and not by time. */
  readonly byName?: boolean;
  children(items: readonly Item[]): ComponentChildren;
}

const Turn = ({ to, children }: { to?: string; children: string }) => (
  <a class="button" href={varied({ cursor: to })} onClick={() => scrollTo(0, 0)}>
    {children}
  </a>
);

/** One page of a list, with links to the first and the next. */
export function Listing<Item>({ from, none, byName, children }: Props<Item>) {
  const { cursor } = here().query;
  return (
    <div class="card">
      <Loaded from={from}>
        {({ items, next }) => (
          <>
            {items.length ? children(items) : none}
            {(cursor || next) && (
              <nav class="more inline" aria-label="Pages">
                {cursor && <Turn>{byName ? "First" : "Newest"}</Turn>}
                {next && <Turn to={next}>{byName ? "Next" : "Older"}</Turn>}
              </nav>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}
