import { useState } from "preact/hooks";
import type { Run } from "../../../api/v1/shapes/runs.ts";
import { change, may } from "../data/client.ts";
import { Confirm } from "../parts/dialog.tsx";
import { Icon } from "../parts/icon.tsx";

interface Asking {
  readonly run: Run;
  onClose(): void;
}

export const isResumable = ({ status }: Run): boolean => status === "failed" || status === "cancelled";

function Cancel({ run: { id, title, cancel }, onClose }: Asking) {
  const [force, setForce] = useState(!!cancel);
  return (
    <Confirm
      title={`Cancel ${title}?`}
      verb="Cancel the run"
      danger
      onClose={onClose}
      work={() => change("cancelRun", { id, body: { force } })}
    >
      <p>
        Nothing new starts. Minions finish what they are doing, and a rollout sees the nodes that are out through to
        their end.
      </p>
      <label class="check">
        <input type="checkbox" checked={force} onChange={({ currentTarget }) => setForce(currentTarget.checked)} />
        <span>
          <strong>Force.</strong> Kill the commands that are running. Drained nodes stay out of the balancer.
        </span>
      </label>
    </Confirm>
  );
}

function Resume({ run: { id, title }, onClose }: Asking) {
  return (
    <Confirm
      title={`Resume ${title}?`}
      verb="Resume the run"
      onClose={onClose}
      work={() => change("resumeRun", { id })}
    >
      <p>
        Steps that succeeded stand. Those that failed run again on the minions that did not succeed, with the same
        pillar, and then the rest follow.
      </p>
    </Confirm>
  );
}

export function RunActions({ run }: { run: Run }) {
  const [asking, setAsking] = useState<"cancel" | "resume">();
  const close = (): void => setAsking(undefined);
  if (!may("startRuns")) return null;
  return (
    <>
      {run.status === "running" && (
        <button type="button" class="button" onClick={() => setAsking("cancel")}>
          <Icon name="stopped" />
          Cancel
        </button>
      )}
      {isResumable(run) && (
        <button type="button" class="button primary" onClick={() => setAsking("resume")}>
          <Icon name="play" />
          Resume
        </button>
      )}
      {asking === "cancel" && <Cancel run={run} onClose={close} />}
      {asking === "resume" && <Resume run={run} onClose={close} />}
    </>
  );
}
