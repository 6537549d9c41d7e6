const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z";

/** Outlines on a grid of 16. */
const PATHS = {
  runs: "M2 2.5h4v4H2zM10 9.5h4v4h-4zM4 6.5v3a2 2 0 0 0 2 2h4M6 4.5h8",
  fleet: "M2 2.5h12v4.5H2zM2 9h12v4.5H2zM4.5 4.75h.01M4.5 11.25h.01",
  keys: "M5 7.5a3.25 3.25 0 1 0 0 6.5 3.25 3.25 0 0 0 0-6.5ZM7.4 8.4 13.5 2.3M11.5 4.5l2 2",
  jobs: "M2.5 4 6 7.5 2.5 11M8 12h5.5",
  events: "M1.5 8h3l2-5 3 10 2-5h3",
  reactions: "M9 1.5 3 9h4.5L7 14.5 13 7H8.5Z",
  done: `${RING}M5.4 8.2l1.8 1.8 3.4-3.8`,
  same: `${RING}M5.5 6.6h5M5.5 9.4h5`,
  failed: `${RING}M5.9 5.9l4.2 4.2M10.1 5.9l-4.2 4.2`,
  stopped: `${RING}M3.7 3.7l8.6 8.6`,
  skipped: `${RING}M5.5 8h5`,
  would: `${RING}M5 8.6c1-2 2-1.5 3-.6s2 1.4 3-.6`,
  unknown: `${RING}M6.4 6.4a1.6 1.6 0 1 1 2.4 1.4c-.5.3-.8.5-.8 1M8 11.1h.01`,
  clock: `${RING}M8 4.75V8l2 1.5`,
  waiting: RING,
  running: "M8 1.75A6.25 6.25 0 1 1 1.75 8",
  warning: "M8 2 1.5 13.5h13ZM8 6.5v3M8 11.5h.01",
  undo: "M2.5 3v3.5H6M2.8 6.3A5.5 5.5 0 1 1 2.7 9.5",
  dot: "M8 5a3 3 0 1 0 0 6 3 3 0 0 0 0-6ZM8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3ZM8 8h.01",
  hollow: "M8 4.75a3.25 3.25 0 1 0 0 6.5 3.25 3.25 0 0 0 0-6.5Z",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9ZM10.4 10.4l3.1 3.1",
  chevron: "M6.5 4.5 10 8l-3.5 3.5",
  back: "M9.5 4.5 6 8l3.5 3.5",
  play: "M4.5 3v10l8-5Z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  plus: "M8 3v10M3 8h10",
  theme: `${RING}M8 2v12M8 4.5h4.5M8 7h6M8 9.5h5.5M8 12h4`,
  keyboard: "M1.5 4h13v8h-13zM4.5 6.75h.01M8 6.75h.01M11.5 6.75h.01M5.5 9.5h5",
  leave: "M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3-3 3",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
