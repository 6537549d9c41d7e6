// The frame around every page of somebody who is signed in.
import { useErrorBoundary, useLayoutEffect, useRef, useState } from "preact/hooks";
import { change, Failure, failureOf, reachable, session } from "../data/client.ts";
import { SELDOM_MS, useResource } from "../data/resource.ts";
import { useStore } from "../data/store.ts";
import { capitalised, number } from "../parts/format.ts";
import { Icon, type IconName } from "../parts/icon.tsx";
import { Absent } from "../parts/states.tsx";
import { type Address, link, replace, useAddress } from "./address.ts";
import { allowedSections, home, SECTIONS } from "./sections.tsx";
import { ShortcutsDialog, useShortcuts } from "./shortcuts.tsx";
import { Brand } from "./sign-in.tsx";
import { switchTheme } from "./theme.ts";

function PendingKeys() {
  const pending = useResource("listKeys", { query: { status: "pending", limit: 1 } }, { every: SELDOM_MS }).data?.counts
    .pending;
  return pending ? (
    <span class="tally warn">
      {number(pending)}
      <span class="unseen"> pending</span>
    </span>
  ) : null;
}

function Tool({ icon, label, wide, onClick }: { icon: IconName; label: string; wide?: boolean; onClick(): void }) {
  return (
    <button
      type="button"
      class={`button bare ${wide ? "wide-only" : ""}`}
      aria-label={label}
      title={label}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}

function View({ address: { path, query } }: { address: Address }) {
  const [error] = useErrorBoundary(reportError);
  if (error) return <Absent title="This page broke" failure={failureOf(error)} />;
  const [name, id, extra] = path;
  const section = SECTIONS.find((one) => one.name === name);
  const view = id === undefined ? section?.list(query) : extra === undefined && section?.one?.(id, query);
  return <>{view || <Absent title="No such page" failure={new Failure(404, "Nothing has this address.")} />}</>;
}

/** If the master is away, the banner says so and the session stands. */
const signOut = (): void => void change("signOut", {}).catch(() => {});

export function Shell({ user }: { user: string }) {
  const address = useAddress();
  const place = link(address.path);
  const isReachable = useStore(reachable);
  const master = session.value?.master;
  const [isHelping, setHelping] = useState(false);
  const main = useRef<HTMLElement>(null);
  useShortcuts(() => setHelping(true));
  useLayoutEffect(() => {
    if (!address.path.length) replace(link([home()]));
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);
  return (
    <div class="shell">
      <button type="button" class="button skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <header class="side">
        <Brand />
        <nav class="sections" aria-label="Sections">
          {allowedSections().map(({ name }) => (
            <a key={name} href={link([name])} aria-current={name === address.path[0] ? "page" : undefined}>
              <Icon name={name} />
              {capitalised(name)}
              {name === "keys" && <PendingKeys />}
            </a>
          ))}
        </nav>
        <div class="account">
          <span class="muted clip wide-only" title={`Saltern ${master?.version}`}>
            Master {master?.id}
          </span>
          <div class="account-row">
            <span class="clip" title={`Signed in as ${user}`}>
              {user}
            </span>
            <Tool icon="keyboard" label="Keyboard shortcuts" wide onClick={() => setHelping(true)} />
            <Tool icon="theme" label="Switch between light and dark" onClick={switchTheme} />
            <Tool icon="leave" label="Sign out" onClick={signOut} />
          </div>
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        {!isReachable && (
          <p class="outage" role="alert">
            <Icon name="warning" />
            The connection to the master is lost, so this may be out of date. Trying again…
          </p>
        )}
        {address.path.length > 0 && <View key={place} address={address} />}
      </main>
      {isHelping && <ShortcutsDialog onClose={() => setHelping(false)} />}
    </div>
  );
}
