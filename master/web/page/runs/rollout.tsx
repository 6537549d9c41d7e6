// A rollout's nodes, each on its way through drain, apply, check and restore.
import type { Phase, RolloutNode } from "../../../api/v1/shapes/runs.ts";
import { exactly } from "../data/glob.ts";
import { Some } from "../parts/data.tsx";
import { capitalised, number } from "../parts/format.ts";
import { Status, toneOf } from "../parts/status.tsx";
import { Took } from "../parts/time.tsx";
import { varied } from "../shell/address.ts";

const USUAL: readonly Phase[] = ["drain", "apply", "check", "restore"];
const DOING: Record<Phase, string> = {
  drain: "draining",
  apply: "applying",
  check: "checking",
  restore: "restoring",
  rollback: "rolling back",
};
/** The order of the progress bar. */
const STANDINGS: readonly RolloutNode["status"][] = [
  "upgraded",
  "current",
  "rolled back",
  "not drained",
  "left out",
  "dry run failed",
  "running",
  "disabled",
  "untouched",
  "waiting",
];
/** More nodes than this do not fit a screen, so those that need a look move to the top. */
const MOST_IN_PLACE = 16;

type Passage = RolloutNode["phases"][number];

function Stage({ phase, passage }: { phase: Phase; passage?: Passage }) {
  if (!passage) return <li class="stage ahead">{capitalised(phase)}</li>;
  const status = passage.failed ? "failed" : passage.ended ? "succeeded" : "running";
  return (
    <li class={`stage ${toneOf(status)}`}>
      <Status is={status} look="mark" />
      <span class="clip">{capitalised(phase)}</span>
      <span class="took roomy-only">
        <Took {...passage} />
      </span>
    </li>
  );
}

function Stages({ phases }: Pick<RolloutNode, "phases">) {
  const turn = phases.findIndex(({ phase }) => phase === "rollback");
  const [forth, back] = turn < 0 ? [phases, []] : [phases.slice(0, turn), phases.slice(turn)];
  return (
    <ol class="stages">
      {USUAL.map((phase) => (
        <Stage key={phase} phase={phase} passage={forth.findLast((passage) => passage.phase === phase)} />
      ))}
      {back.map((passage, i) => (
        <Stage key={i} phase={passage.phase} passage={passage} />
      ))}
    </ol>
  );
}

function Progress({ nodes }: { nodes: readonly RolloutNode[] }) {
  const counts = STANDINGS.map((status) => ({
    status,
    count: nodes.filter((node) => node.status === status).length,
  })).filter(({ count }) => count);
  return (
    <div class="progress">
      <div class="bar" aria-hidden="true">
        {counts.map(({ status, count }) => (
          <i key={status} class={toneOf(status)} style={{ flexGrow: count }} />
        ))}
      </div>
      <p class="facts">
        {counts.map(({ status, count }) => (
          <Status key={status} is={status} label={`${number(count)} ${status}`} />
        ))}
      </p>
    </div>
  );
}

const urgency = ({ status, cause }: RolloutNode): number => (cause ? 2 : Number(status === "running"));

export function Rollout({ step, nodes, minion }: { step: string; nodes: readonly RolloutNode[]; minion?: string }) {
  const sorted = nodes.length > MOST_IN_PLACE ? nodes.toSorted((a, b) => urgency(b) - urgency(a)) : nodes;
  function row({ minion: name, status, phases, cause }: RolloutNode) {
    const phase = status === "running" ? phases.at(-1)?.phase : undefined;
    const isChosen = minion === exactly(name);
    return (
      <li key={name} class="node" aria-label={name}>
        <a
          class="row-link clip"
          href={varied({ step, minion: isChosen ? undefined : exactly(name) })}
          aria-current={isChosen || undefined}
          data-stop
        >
          {name}
        </a>
        <Stages phases={phases} />
        <Status is={status} label={phase && DOING[phase]} />
        {cause && <p class="node-cause muted">{cause}</p>}
      </li>
    );
  }
  return (
    <>
      <Progress nodes={nodes} />
      <Some of={sorted}>{(some) => <ul aria-label="Nodes">{some.map(row)}</ul>}</Some>
    </>
  );
}
