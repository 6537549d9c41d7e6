// What a rollout and the drain on its balancer must agree on: which servers count, and how many must stay.
import { kind } from "../../functions/args.ts";
import { str } from "../../values/repr.ts";
import type { Condition } from "./balancer.ts";

export interface Floor {
  (total: number): number;
  readonly written: string;
}

/** Unlike a batch's size it may be 0, and a share is rounded up. */
export const floor = kind<Floor>("a count, or a share such as 50%", (value) => {
  const [written = "", digits, percent] = /^(\d+)(%?)$/.exec(str(value)) ?? [];
  if (digits === undefined) return undefined;
  const of = (total: number): number => (percent ? Math.ceil((total * Number(digits)) / 100) : Number(digits));
  return Object.assign(of, { written });
});

/** A server that fails its checks, `UP 1/3`, is not counted on. `MAINT (resolution)` is nobody's order. */
export function conditionOf(status: string): Condition {
  if (status === "UP" || status === "no check") return "up";
  return /^(MAINT|DRAIN)(?! \(resolution)/.test(status) ? "disabled" : "down";
}
