import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Step } from "../../../api/v1/shapes/runs.ts";
import { capitalised } from "../parts/format.ts";
import { Status, toneOf } from "../parts/status.tsx";
import { useInView } from "./in-view.ts";
import { arrowsOf, BOX, draw } from "./layout.ts";
import { stepLink } from "./step.tsx";

/** Beyond this a drawing tells nothing, and laying it out would stall the page. */
const MOST_STEPS = 200;
const TALLEST = 340;
/** A graph that fits at this size or above starts out whole. A larger one starts at full size, and scrolls. */
const LEAST_LEGIBLE = 0.7;

interface Props {
  readonly steps: readonly Step[];
  readonly selected: string;
}

function Drawn({ steps, selected }: Props) {
  const [keys, arrows] = [steps.map(({ key }) => key), arrowsOf(steps)];
  const drawing = useMemo(() => draw(keys, arrows), [JSON.stringify([keys, arrows])]);
  const { width, height } = drawing;
  const begun = new Set(steps.flatMap(({ key, started }) => (started ? key : [])));
  const [room, setRoom] = useState(width);
  const [chosen, choose] = useState<boolean>();
  const fit = Math.min(1, room / width, TALLEST / height);
  const isWhole = chosen ?? fit >= LEAST_LEGIBLE;
  const pane = useInView(`${selected} ${isWhole}`);
  useLayoutEffect(() => {
    const measure = (): void => setRoom(pane.current?.offsetWidth ?? 0);
    measure();
    addEventListener("resize", measure);
    return () => removeEventListener("resize", measure);
  }, []);
  return (
    <div class="drawing">
      <nav
        class={isWhole ? "graph whole" : "graph"}
        aria-label="Step graph"
        ref={pane}
        style={{ maxHeight: `${TALLEST}px` }}
      >
        <div class="canvas" style={{ width: `${width}px`, height: `${height}px`, zoom: String(isWhole ? fit : 1) }}>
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
      {fit < 1 && (
        <button type="button" class="button" onClick={() => choose(!isWhole)}>
          {isWhole ? "Full size" : "Fit"}
        </button>
      )}
    </div>
  );
}

export const Graph = (props: Props) =>
  props.steps.length > MOST_STEPS ? (
    <p class="padded muted">A graph is drawn for up to {MOST_STEPS} steps. The timeline has them all.</p>
  ) : (
    <Drawn {...props} />
  );
