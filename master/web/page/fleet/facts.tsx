// What the list and a minion's own page both say of it.
import type { Highstate, Minion } from "../../../api/v1/shapes/fleet.ts";
import { number } from "../parts/format.ts";
import { Status } from "../parts/status.tsx";

/** A grain may be of any type, whatever its name. */
export function words(...values: unknown[]): string {
  const known = values.flat().filter((value) => value !== undefined);
  return known.map((value) => (typeof value === "string" ? value : JSON.stringify(value))).join(" ");
}

export const labelsOf = ({ labels }: Minion): string[] =>
  Object.entries(labels).map(([name, value]) => `${name}=${value}`);

export function HighstateStatus({ of }: { of?: Highstate }) {
  if (!of) return <span class="muted">None yet</span>;
  const { status, failed, changed, total } = of;
  if (status === "failed")
    return <Status is="failed" label={failed ? `${number(failed)} of ${number(total)} failed` : "failed"} />;
  return changed ? (
    <Status is="changed" label={`${number(changed)} of ${number(total)} changed`} />
  ) : (
    <Status is="unchanged" label="no changes" />
  );
}
