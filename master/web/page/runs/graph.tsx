import { useMemo } from "preact/hooks";
import type { Step } from "../../../api/v1/shapes/runs.ts";
import { capitalised } from "../parts/format.ts";
import { Status, toneOf } from "../parts/status.tsx";
import { useInView } from "./in-view.ts";
import { arrowsOf, BOX, draw } from "./layout.ts";
import { stepLink } from "./step.tsx";

/** Beyond this a drawing tells nothing, and laying it out would stall the page. */
const MOST_STEPS = 200;

interface Props {
  readonly steps: readonly Step[];
  readonly selected: string;
}

function Drawn({ steps, selected }: Props) {
  const [keys, arrows] = [steps.map(({ key }) => key), arrowsOf(steps)];
  const drawing = useMemo(() => draw(keys, arrows), [JSON.stringify([keys, arrows])]);
  const { width, height } = drawing;
  const begun = new Set(steps.flatMap(({ key, started }) => (started ? key : [])));
  return (
    <nav class="graph" aria-label="Step graph" ref={useInView(selected)}>
      <div class="canvas" style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          {drawing.arrows.map(({ from, to, path, label, middle }) => (
            <g key={`${from} ${to}`} class={begun.has(to) ? "taken" : undefined}>
              <path d={path} />
              {label && <text {...middle}>{label}</text>}
            </g>
          ))}
        </svg>
        {steps.map(({ key, id, status, counts, function: name }) => {
          const { x, y } = drawing.corners.get(key) ?? { x: 0, y: 0 };
          return (
            <a
              key={key}
              class={`box ${toneOf(status)}`}
              style={{ left: `${x}px`, top: `${y}px`, width: `${BOX.width}px`, height: `${BOX.height}px` }}
              href={stepLink(key)}
              title={`${id} (${name})`}
              aria-current={key === selected || undefined}
            >
              <Status is={status} look="mark" />
              <strong class="clip">{id}</strong>
              <span class="clip muted">
                {capitalised(status)}
                {counts?.total ? ` · ${counts.succeeded} of ${counts.total} ok` : ""}
              </span>
            </a>
          );
        })}
      </div>
    </nav>
  );
}

export const Graph = (props: Props) =>
  props.steps.length > MOST_STEPS ? (
    <p class="padded muted">A graph is drawn for up to {MOST_STEPS} steps. The timeline has them all.</p>
  ) : (
    <Drawn {...props} />
  );
