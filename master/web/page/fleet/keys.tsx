import { useState } from "preact/hooks";
import type { Key, KeyStatus } from "../../../api/v1/shapes/fleet.ts";
import { change, may } from "../data/client.ts";
import { containing } from "../data/glob.ts";
import { OFTEN_MS, useResource } from "../data/resource.ts";
import { Confirm } from "../parts/dialog.tsx";
import { Choices, choice, Search } from "../parts/filters.tsx";
import { Listing } from "../parts/listing.tsx";
import { Fingerprint } from "../parts/names.tsx";
import { Page } from "../parts/page.tsx";
import { Blank, usable } from "../parts/states.tsx";
import { Status } from "../parts/status.tsx";
import { Ago } from "../parts/time.tsx";
import type { Query } from "../shell/address.ts";

const STATUSES = ["pending", "accepted", "rejected", "denied"] as const;

const ACTIONS = [
  {
    verb: "Delete",
    route: "deleteKey",
    needs: "deleteKeys",
    of: ["accepted", "rejected", "denied"],
    means: "The master forgets this key. A minion that still runs will ask to join again.",
  },
  {
    verb: "Reject",
    route: "rejectKey",
    needs: "rejectKeys",
    of: ["pending", "accepted"],
    means: "The minion is turned away until its key is accepted or deleted.",
  },
  {
    verb: "Accept",
    route: "acceptKey",
    needs: "acceptKeys",
    of: ["pending", "rejected"],
    means: (
      <>
        The minion gets its pillar, and takes jobs. Check that <code>minion call --local key.finger</code> prints this
        fingerprint there.
      </>
    ),
  },
] as const;

type KeyAction = (typeof ACTIONS)[number];

const EMPTY: Record<KeyStatus, string> = {
  pending: "A minion that asks to join shows here, with its fingerprint.",
  accepted: "Accept a pending key, and its minion joins the fleet.",
  rejected: "A key that is rejected stays here, so that its minion cannot ask again.",
  denied: "A key is denied when it claims the id of a minion that has another.",
};

function KeyRow({ of: key, ask }: { of: Key; ask(action: KeyAction): void }) {
  const actions = ACTIONS.filter(({ of, needs }) => may(needs) && of.some((status) => status === key.status));
  return (
    <li class="key" aria-label={key.id}>
      <div class="inline">
        <strong>{key.id}</strong>
        <Status is={key.status} />
        <span class="muted">
          {key.address && `from ${key.address}, `}
          <Ago time={key.since} />
        </span>
      </div>
      <p class="muted">
        <Fingerprint of={key.fingerprint} />
      </p>
      <div class="buttons">
        {actions.map((action, i) => (
          <button
            key={action.verb}
            type="button"
            class={`button ${action.verb === "Accept" ? "primary" : ""}`}
            data-stop={i === actions.length - 1 || undefined}
            onClick={() => ask(action)}
          >
            {action.verb}
          </button>
        ))}
      </div>
    </li>
  );
}

/** It sends the fingerprint that it shows, so a key that was swapped in the meantime is left alone. */
function Decision({
  of: { id, fingerprint },
  action: { verb, route, means },
  onClose,
}: {
  of: Key;
  action: KeyAction;
  onClose(): void;
}) {
  return (
    <Confirm
      title={`${verb} the key of ${id}?`}
      verb={`${verb} the key`}
      danger={verb !== "Accept"}
      onClose={onClose}
      work={() => change(route, { body: { id, fingerprint } })}
    >
      <p class="fingerprint">
        <Fingerprint of={fingerprint} />
      </p>
      <p>{means}</p>
    </Confirm>
  );
}

export function KeysPage({ query: { status: given, match, cursor } }: { query: Query }) {
  const status = choice(STATUSES, given);
  const keys = useResource("listKeys", { query: { status, match: containing(match), cursor } }, { every: OFTEN_MS });
  const [asking, setAsking] = useState<{ of: Key; action: KeyAction }>();
  const none = (
    <Blank icon="keys" title={match ? `No ${status} key matches` : `No ${status} keys`}>
      {EMPTY[status]}
    </Blank>
  );
  return (
    <Page title="Keys">
      <div class="inline">
        <Search name="match" label="Filter by id" />
        <Choices name="status" values={STATUSES} chosen={status} counts={usable(keys)?.counts} />
      </div>
      <Listing from={keys} none={none} byName>
        {(items) => (
          <ul aria-label="Keys">
            {items.map((key) => (
              <KeyRow key={`${key.id} ${key.fingerprint}`} of={key} ask={(action) => setAsking({ of: key, action })} />
            ))}
          </ul>
        )}
      </Listing>
      {asking && <Decision {...asking} onClose={() => setAsking(undefined)} />}
    </Page>
  );
}
