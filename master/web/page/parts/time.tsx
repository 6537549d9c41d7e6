import { useEffect, useState } from "preact/hooks";
import { now } from "../data/client.ts";
import { ago, duration, moment } from "./format.ts";

/** The time, with a new render after each interval. With none it stands still. */
export function useNow(intervalMs?: number): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    if (!intervalMs) return;
    const timer = setInterval(() => setTick((tick) => tick + 1), intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs]);
  return now();
}

export function Ago({ time }: { time: number }) {
  return (
    <time dateTime={new Date(time).toISOString()} title={moment(time)}>
      {ago(useNow(20_000) - time)}
    </time>
  );
}

/** How long something took, or has taken so far. */
export function Took({ started, ended }: { started?: number; ended?: number }) {
  const time = useNow(started && !ended ? 200 : undefined);
  return started ? <span class="figure">{duration((ended ?? time) - started)}</span> : null;
}
