import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { link } from "../shell/address.ts";
import { capitalised } from "./format.ts";
import { Icon } from "./icon.tsx";

interface PageProps {
  readonly title: string;
  /** The section that this page is in. */
  readonly under?: string;
  readonly status?: ComponentChildren;
  readonly about?: ComponentChildren;
  readonly actions?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function Page({ title, under, status, about, actions, children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · Saltern`;
  }, [title]);
  return (
    <div class="page stack">
      <header class="page-head">
        <div class="page-title">
          {under && (
            <a class="back" href={link([under])}>
              <Icon name="back" />
              {capitalised(under)}
            </a>
          )}
          <div class="inline">
            <h1>{title}</h1>
            <span role="status">{status}</span>
          </div>
          {typeof about === "string" ? <p class="muted">{about}</p> : about}
        </div>
        {actions && <div class="inline">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

interface CardProps {
  readonly title: string;
  readonly heading?: ComponentChildren;
  readonly aside?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function Card({ title, heading, aside, children }: CardProps) {
  return (
    <section class="card" aria-label={title}>
      <header class="card-head">
        {heading ?? <h2>{title}</h2>}
        {aside}
      </header>
      {children}
    </section>
  );
}

/** Names with their values, in a line. Those that have none are left out. */
export function Facts({ of }: { of: Readonly<Record<string, ComponentChildren>> }) {
  const known = Object.entries(of).filter(([, value]) => value);
  return (
    <dl class="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
