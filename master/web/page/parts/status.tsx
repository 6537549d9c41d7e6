// Each status has a word and a shape, as well as a colour.
import type { Verdict } from "../../../api/v1/shapes/common.ts";
import type { KeyStatus } from "../../../api/v1/shapes/fleet.ts";
import type { Reaction } from "../../../api/v1/shapes/jobs.ts";
import type { PlanAction } from "../../../api/v1/shapes/plan.ts";
import type { RolloutNode, Run, StepStatus } from "../../../api/v1/shapes/runs.ts";
import { capitalised } from "./format.ts";
import { Icon, type IconName } from "./icon.tsx";

export type Tone = "quiet" | "good" | "bad" | "warn" | "busy";

export type StatusName =
  | Run["status"]
  | StepStatus
  | RolloutNode["status"]
  | Verdict
  | KeyStatus
  | Reaction["status"]
  | PlanAction
  | "connected"
  | "away"
  | "cancelling";

const LOOKS: Record<StatusName, readonly [Tone, IconName]> = {
  waiting: ["quiet", "waiting"],
  running: ["busy", "running"],
  cancelling: ["warn", "running"],
  cancelled: ["warn", "stopped"],
  succeeded: ["good", "done"],
  changed: ["good", "done"],
  unchanged: ["quiet", "same"],
  "would change": ["warn", "would"],
  skipped: ["quiet", "skipped"],
  blocked: ["quiet", "stopped"],
  failed: ["bad", "failed"],
  unreachable: ["bad", "stopped"],
  "timed out": ["bad", "clock"],
  lost: ["bad", "unknown"],

  upgraded: ["good", "done"],
  current: ["quiet", "same"],
  disabled: ["quiet", "stopped"],
  untouched: ["quiet", "skipped"],
  "dry run failed": ["bad", "failed"],
  "not drained": ["warn", "warning"],
  "rolled back": ["warn", "undo"],
  "left out": ["bad", "warning"],

  connected: ["good", "dot"],
  away: ["warn", "hollow"],
  pending: ["warn", "clock"],
  accepted: ["good", "done"],
  rejected: ["quiet", "stopped"],
  denied: ["bad", "warning"],
  empty: ["quiet", "skipped"],
  braked: ["warn", "stopped"],

  fail: ["bad", "failed"],
  replace: ["bad", "warning"],
  delete: ["bad", "warning"],
  create: ["good", "plus"],
  update: ["warn", "would"],
  change: ["warn", "would"],
  unknown: ["busy", "unknown"],
  none: ["quiet", "same"],
  skip: ["quiet", "skipped"],
  standby: ["quiet", "skipped"],
};

export const toneOf = (status: StatusName): Tone => LOOKS[status][0];

interface Props {
  readonly is: StatusName;
  /** In place of the status's own word. */
  readonly label?: string;
  /** With `mark`, only screen readers and the tooltip give the word. */
  readonly look?: "pill" | "mark";
}

export function Status({ is, label = is, look }: Props) {
  const [tone, icon] = LOOKS[is];
  const word = capitalised(label);
  return (
    <span class={`status ${tone} ${look ?? ""}`} title={look === "mark" ? word : undefined}>
      <Icon name={icon} />
      <span class={look === "mark" ? "unseen" : undefined}>{word}</span>
    </span>
  );
}
