// A reaction is one event with one source of the rules. Rendering it gives its actions.
import type { Call, Target } from "../../shared/functions/fleet.ts";
import type { Dict } from "../../shared/values/value.ts";
import type { BusEvent } from "../bus/bus.ts";
import type { ActionStatus, ReactionStatus } from "../store/schema/reactions.ts";

export const KINDS = ["local", "runner", "wheel", "caller"] as const;

export type Kind = (typeof KINDS)[number];

/** One call, as a file asks for it. */
export type Wanted = { readonly id: string; readonly call: Call } & (
  | { readonly kind: "local"; readonly target: Target; readonly timeoutSeconds?: number; readonly extra?: Dict }
  | { readonly kind: Exclude<Kind, "local">; readonly target?: undefined }
);

export interface Rendering {
  readonly wanted: Wanted[];
  readonly errors: string[];
  readonly warnings: string[];
}

export interface Ending {
  readonly status: ActionStatus;
  readonly comment?: string;
}

/** `jid` is that of its job or run. It is stored before anything starts, so that a second attempt attaches. */
export type Action = Wanted & Ending & { readonly jid: string };

/** The reactions that led to one, itself included. */
export interface Chain {
  /** The id of the first. */
  readonly root: string;
  /** Each source with each function that it called. */
  readonly calls: readonly string[];
}

export interface Plan extends Pick<Rendering, "errors" | "warnings"> {
  readonly chain: Chain;
}

export interface Trigger extends BusEvent {
  /** Set when an operator has asked for the reaction again. */
  readonly replay?: { readonly of: string; readonly by: string };
}

export interface ReactionSummary {
  readonly id: string;
  readonly tag: string;
  readonly sender?: string;
  readonly source: string;
  readonly status: ReactionStatus;
  /** In ms since the epoch. */
  readonly started: number;
  readonly ended?: number;
}

export interface Reaction extends ReactionSummary {
  readonly event: Trigger;
  /** Once it is rendered. */
  readonly plan?: Plan;
  readonly actions: readonly Action[];
}

export function statusOf({ errors }: Plan, actions: readonly Ending[]): ReactionStatus {
  const has = (status: ActionStatus): boolean => actions.some((action) => action.status === status);
  if (has("waiting") || has("running")) return "running";
  if (has("braked")) return "braked";
  if (has("lost")) return "lost";
  if (has("failed") || errors.length) return "failed";
  return actions.length ? "succeeded" : "empty";
}

/** All that went wrong, a line each. */
export const troublesOf = ({ plan, actions }: Pick<Reaction, "plan" | "actions">): string[] => [
  ...(plan?.errors ?? []),
  ...actions.flatMap(({ id, status, comment }) => (comment && status !== "succeeded" ? `${id}: ${comment}` : [])),
];
