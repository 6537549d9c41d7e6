import type { Plan, PlanGroup, PlanStep, Prediction } from "../../../api/v1/shapes/plan.ts";
import { Fold, Some } from "../parts/data.tsx";
import { counted, listed } from "../parts/format.ts";
import { Card } from "../parts/page.tsx";
import { Effects } from "../parts/results.tsx";
import { Notice } from "../parts/states.tsx";
import { Status, toneOf } from "../parts/status.tsx";

const Head = ({ of: { id, function: name, action, label }, depth = 0 }: { of: Prediction; depth?: number }) => (
  <>
    <strong class="clip" style={{ paddingLeft: `${depth * 14}px` }}>
      {id}
    </strong>
    <code class="muted wide-only">{name}</code>
    <span class="last">
      <Status is={action} label={label} />
    </span>
  </>
);

const Predicted = ({ of }: { of: Prediction }) => (
  <>
    {of.name && <code class="muted">{of.name}</code>}
    {of.pending && <p class="muted">Known only in the run: {of.pending.join(", ")}</p>}
    <Effects of={of} />
  </>
);

function Group({ group: { minions, action, label, comment, states }, of: step }: { group: PlanGroup; of: PlanStep }) {
  return (
    <>
      <div class="inline">
        <h3>{listed(minions, 12)}</h3>
        {action !== step.action && <Status is={action} label={label} />}
      </div>
      {comment && <pre>{comment}</pre>}
      {states.length > 0 && (
        <div class="states">
          <Some of={states}>
            {(some) =>
              some.map((state, i) => (
                <Fold key={i} head={<Head of={state} />} open={state.action === "fail" || !!state.diff}>
                  <Predicted of={state} />
                </Fold>
              ))
            }
          </Some>
        </div>
      )}
    </>
  );
}

const StepFold = ({ step }: { step: PlanStep }) => (
  <Fold head={<Head of={step} depth={step.depth} />} open={toneOf(step.action) !== "quiet"}>
    <Predicted of={step} />
    <Some of={step.groups}>{(groups) => groups.map((group, i) => <Group key={i} group={group} of={step} />)}</Some>
  </Fold>
);

export function PlanCard({ plan: { errors, fails, steps } }: { plan: Plan }) {
  if (errors.length) {
    return (
      <Notice>
        <h2>This run could not start</h2>
        <pre>{errors.join("\n\n")}</pre>
      </Notice>
    );
  }
  return (
    <Card
      title="Plan"
      aside={
        fails ? (
          <Status is="fail" label="the run would fail" />
        ) : (
          <span class="muted">{counted(steps.length, "step")}</span>
        )
      }
    >
      <div>
        <Some of={steps}>{(some) => some.map((step, i) => <StepFold key={i} step={step} />)}</Some>
      </div>
    </Card>
  );
}
