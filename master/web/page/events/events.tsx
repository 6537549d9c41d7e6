import { useState } from "preact/hooks";
import type { BusEvent } from "../../../api/v1/shapes/jobs.ts";
import type { Answer } from "../../../api/v1/shapes/routes.ts";
import { containing } from "../data/glob.ts";
import { useResource } from "../data/resource.ts";
import { useFollowed } from "../data/stream.ts";
import { Fold, Tree } from "../parts/data.tsx";
import { Search } from "../parts/filters.tsx";
import { clock, moment } from "../parts/format.ts";
import { Icon } from "../parts/icon.tsx";
import { Listing } from "../parts/listing.tsx";
import { Page } from "../parts/page.tsx";
import { Blank } from "../parts/states.tsx";
import { Status } from "../parts/status.tsx";
import { link, type Query } from "../shell/address.ts";

const KEPT = 200;

type Events = Answer<"listEvents">;

function withNewer({ items, next, latest }: Events, arrived: BusEvent[]): Events {
  const all = [...arrived.toReversed(), ...items];
  const cut = all.length > KEPT ? String(all[KEPT - 1]?.sequence) : undefined;
  return { items: all.slice(0, KEPT), next: cut ?? next, latest: all[0]?.sequence ?? latest };
}

export function EventFold({ event: { sequence, time, tag, sender, data }, open }: { event: BusEvent; open?: boolean }) {
  const head = (
    <>
      <time class="muted figure" title={moment(time)}>
        {clock(time)}
      </time>
      <code class="clip tag">{tag}</code>
      {sender && <span class="last chip wide-only">{sender}</span>}
    </>
  );
  return (
    <Fold head={head} open={open}>
      <div>
        <Tree value={data} />
      </div>
      <p class="facts">
        <a class="link" href={link(["events"], { cursor: String(sequence + 1), event: String(sequence) })}>
          Link to this event
        </a>
      </p>
    </Fold>
  );
}

export function EventsPage({ query: { tag: given, cursor, event: chosen } }: { query: Query }) {
  const [isPaused, setPaused] = useState(false);
  const [tag, isOn] = [containing(given), !isPaused && !cursor];
  const { data: start, failure } = useResource("listEvents", { query: { tag, cursor } });
  const data = useFollowed("followEvents", start, {
    isOn,
    after: ({ latest }) => ({ query: { tag, after: latest } }),
    fold: withNewer,
  });
  const pause = !cursor && !failure && (
    <button type="button" class="button" onClick={() => setPaused(!isPaused)}>
      <Icon name={isPaused ? "play" : "pause"} />
      {isPaused ? "Follow" : "Pause"}
    </button>
  );
  const status = !failure && (
    <Status is={isOn ? "connected" : "waiting"} label={isOn ? "live" : "paused"} look="pill" />
  );
  const none = (
    <Blank icon="events" title={tag ? "No event matches" : "No events yet"}>
      Jobs, keys, beacons and minions fire events. New ones show here as they come.
    </Blank>
  );
  return (
    <Page title="Events" status={status} actions={pause}>
      <div class="inline">
        <Search name="tag" label="Filter by tag" hint="A part of a tag, or a glob such as salt/job/*" />
      </div>
      <Listing from={{ data, failure }} none={none}>
        {(items) =>
          items.map((event) => (
            <EventFold key={event.sequence} event={event} open={chosen === String(event.sequence)} />
          ))
        }
      </Listing>
    </Page>
  );
}
