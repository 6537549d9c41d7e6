// Why a run failed, followed down to the first state that failed on the first minion.
import type { StateResult } from "../../../api/v1/shapes/common.ts";
import type { RunView, Step } from "../../../api/v1/shapes/runs.ts";
import { useResource } from "../data/resource.ts";
import { counted, listed } from "../parts/format.ts";
import { Facts } from "../parts/page.tsx";
import { Notice } from "../parts/states.tsx";
import { innermost, sourceOf } from "./model.ts";
import { showStep, stepLink } from "./step.tsx";

/** A failed command's comment may have only a part of its output, or none. */
function complaintOf({ comment, changes }: StateResult): string {
  const { stderr, stdout } = (changes ?? {}) as { stderr?: unknown; stdout?: unknown };
  const said = stderr || stdout;
  return typeof said === "string" && !comment.includes(said.trim()) ? `${comment}\n\n${said}` : comment;
}

function StepCause({ run, step, others }: { run: string; step: Step; others: number }) {
  const { data } = useResource("getStep", { id: run, query: { key: step.key, limit: 20 } }, { version: step.ended });
  const result = data?.results.find(({ cause }) => cause);
  const state = result?.states?.find(({ status }) => status === "failed");
  const more = (step.counts?.failed ?? 0) - 1;
  const where = [result && ` on ${result.minion}`, result?.phase && `, in its ${result.phase}`];
  const facts = {
    State: state && <code>{`${state.function} ${state.id}`}</code>,
    In: state?.sls && <code>{state.sls}</code>,
    "Step at": step.file && <code>{sourceOf(step)}</code>,
    "Also failed": [more > 0 && counted(more, "minion"), others > 0 && counted(others, "step")]
      .filter(Boolean)
      .join(", "),
  };
  return (
    <Notice>
      <h2>
        <a class="underlined" href={stepLink(step.key)} onClick={showStep}>
          {step.id}
        </a>{" "}
        failed{where}
      </h2>
      <pre class="cause">{(state && complaintOf(state)) || result?.cause || step.comment}</pre>
      <Facts of={facts} />
    </Notice>
  );
}

export function Cause({ view: { run, steps, errors } }: { view: RunView }) {
  const [first, ...others] = innermost(steps, "failed");
  const leftOut = steps.flatMap(({ nodes = [] }) => nodes.filter(({ status }) => status === "left out"));
  return (
    <>
      {errors.length > 0 && (
        <Notice>
          <h2>The run could not go on</h2>
          <pre class="cause">{errors.join("\n\n")}</pre>
        </Notice>
      )}
      {first && <StepCause key={first.key} run={run.id} step={first} others={others.length} />}
      {leftOut.length > 0 && (
        <Notice tone="warn">
          <p>
            <strong>Left out of the balancer:</strong>{" "}
            {listed(
              leftOut.map(({ minion }) => minion),
              12,
            )}
          </p>
        </Notice>
      )}
    </>
  );
}
