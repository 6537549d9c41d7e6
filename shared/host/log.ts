/** Salt's levels, from the most talkative. */
export const LEVELS = [
  "all",
  "garbage",
  "trace",
  "debug",
  "profile",
  "info",
  "warning",
  "error",
  "critical",
  "quiet",
] as const;

export type Level = (typeof LEVELS)[number];
export type Logger = Readonly<
  Record<"trace" | "debug" | "info" | "warning" | "error" | "critical", (message: string) => void>
>;
export type LogSink = (level: keyof Logger, message: string) => void;

export const plainLine = (level: keyof Logger, message: string): string =>
  `[${level.toUpperCase().padEnd(8)}] ${message}`;

const toStderr: LogSink = (level, message) => {
  process.stderr.write(`${plainLine(level, message)}\n`);
};

export function createLogger(threshold: Level, sink: LogSink = toStderr): Logger {
  const at = (level: keyof Logger) => (message: string) => {
    if (LEVELS.indexOf(level) >= LEVELS.indexOf(threshold)) sink(level, message);
  };
  const [trace, debug, info] = [at("trace"), at("debug"), at("info")];
  return { trace, debug, info, warning: at("warning"), error: at("error"), critical: at("critical") };
}
