// What stands in a view's place while it loads, when it is empty, and when it cannot be had.
import type { ComponentChildren } from "preact";
import { type Failure, refresh } from "../data/client.ts";
import type { Resource } from "../data/resource.ts";
import { Icon, type IconName } from "./icon.tsx";
import { Page } from "./page.tsx";
import type { Tone } from "./status.tsx";

interface BlankProps {
  readonly icon: IconName;
  readonly title: string;
  readonly tone?: Tone;
  readonly action?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function Blank({ icon, title, tone = "quiet", action, children }: BlankProps) {
  return (
    <div class={`blank ${tone}`}>
      <Icon name={icon} />
      <h2>{title}</h2>
      <p>{children}</p>
      {action}
    </div>
  );
}

export function Notice({ tone = "bad", children }: { tone?: "bad" | "warn" | "busy"; children: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon name={({ bad: "failed", warn: "warning", busy: "clock" } as const)[tone]} />
      <div class="stack">{children}</div>
    </div>
  );
}

export const Refusal = ({ failure }: { failure?: Failure }) =>
  failure ? <Notice>{failure.message.includes("\n") ? <pre>{failure.message}</pre> : failure.message}</Notice> : null;

export function Loading() {
  return (
    <div class="skeleton" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
      <i />
    </div>
  );
}

const TROUBLES: Record<number, readonly [IconName, string]> = {
  0: ["warning", "No connection"],
  400: ["search", "That is not valid"],
  403: ["lock", "You are not allowed to see this"],
  404: ["search", "Not found"],
};

export function Trouble({ failure: { status, message } }: { failure: Failure }) {
  const known = TROUBLES[status];
  const [icon, title] = known ?? ["warning", "Something went wrong"];
  const retry = (
    <button type="button" class="button" onClick={refresh}>
      Try again
    </button>
  );
  return (
    <div role="alert">
      <Blank icon={icon} title={title} tone={known ? "quiet" : "bad"} action={!(known && status) && retry}>
        {message}
      </Blank>
    </div>
  );
}

/** What is known stays in view while the master is away, under the shell's banner. A refusal takes its place. */
export const usable = <Data,>({ data, failure }: Resource<Data>): Data | undefined =>
  failure?.status ? undefined : data;

export function Loaded<Data>({ from, children }: { from: Resource<Data>; children(data: Data): ComponentChildren }) {
  const data = usable(from);
  return <>{data ? children(data) : from.failure ? <Trouble failure={from.failure} /> : <Loading />}</>;
}

/** The page of one thing, until that thing is there. */
export function Absent({ failure, ...page }: { title: string; under?: string; failure?: Failure }) {
  return (
    <Page {...page}>
      <div class="card">{failure ? <Trouble failure={failure} /> : <Loading />}</div>
    </Page>
  );
}
