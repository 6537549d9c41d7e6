import type { Run } from "../../../api/v1/shapes/runs.ts";
import { duration } from "../parts/format.ts";
import { Status, toneOf } from "../parts/status.tsx";
import { useNow } from "../parts/time.tsx";
import { useInView } from "./in-view.ts";
import type { Placed } from "./model.ts";
import { stepLink } from "./step.tsx";

const SECONDS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600];
const MOST_TICKS = 6;

/** Round times within a span, in milliseconds. None is so near its end that the label would not fit. */
function ticksOf(span: number): number[] {
  const size = 1000 * (SECONDS.find((seconds) => seconds * 1000 * MOST_TICKS >= span) ?? 86_400);
  return Array.from({ length: Math.ceil((span * 0.92) / size) }, (_, i) => i * size);
}

const tickLabel = (ms: number): string => (ms ? duration(ms).replace(/\.0(?= )| 0 \w+$/, "") : "0");

export function Timeline({ run, placed, selected }: { run: Run; placed: readonly Placed[]; selected: string }) {
  const time = useNow(run.ended ? undefined : Math.max(200, placed.length * 2));
  const end = run.ended ?? time;
  const span = Math.max(1, end - run.started);
  const share = (ms: number): string => `${Math.max(0, Math.min(100, (ms / span) * 100))}%`;
  return (
    <nav class="timeline" aria-label="Timeline" ref={useInView(selected)}>
      <div class="lane axis" aria-hidden="true">
        <span>Timeline</span>
        <div class="track">
          {ticksOf(span).map((tick) => (
            <span key={tick} style={{ left: share(tick) }}>
              {tickLabel(tick)}
            </span>
          ))}
        </div>
      </div>
      {placed.map(({ step: { key, id, status, started, ended = end }, depth }) => (
        <a
          key={key}
          class={`lane ${toneOf(status)}`}
          href={stepLink(key)}
          aria-current={key === selected || undefined}
          data-stop
        >
          <span class="lane-name" style={{ paddingLeft: `${depth * 14}px` }}>
            <Status is={status} look="mark" />
            <span class="clip">{id}</span>
          </span>
          <span class="track">
            {started && <i style={{ left: share(started - run.started), width: share(ended - started) }} />}
          </span>
          <span class="muted figure">{started ? duration(ended - started) : status}</span>
        </a>
      ))}
    </nav>
  );
}
