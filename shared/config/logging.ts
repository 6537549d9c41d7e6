import fs from "node:fs";
import path from "node:path";
import { messageOf } from "../errors.ts";
import { createLogger, LEVELS, type Level, type Logger, type LogSink, toStderr } from "../host/log.ts";
import type { Config } from "./config.ts";
import { logOptions } from "./core.options.ts";

/** The file is opened for each message, so that it can be rotated with no signal. */
function toFile(file: string): LogSink {
  let hasComplained = false;
  return (level, message) => {
    try {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.appendFileSync(file, `${new Date().toISOString()} [${level.toUpperCase().padEnd(8)}] ${message}\n`, {
        mode: 0o640,
      });
    } catch (error) {
      if (!hasComplained) toStderr("warning", `Cannot write the log file: ${messageOf(error)}`);
      hasComplained = true;
    }
  };
}

/** The logger that a configuration asks for. */
export function loggerFor(config: Config): Logger {
  const { log_level, log_file, log_level_logfile = log_level } = logOptions.read(config);
  if (!log_file) return createLogger(log_level);
  const file = log_file.startsWith(config.root) ? log_file : path.join(config.root, log_file);
  const sinks: [Level, LogSink][] = [
    [log_level, toStderr],
    [log_level_logfile, toFile(file)],
  ];
  return createLogger("all", (level, message) => {
    for (const [threshold, sink] of sinks) if (LEVELS.indexOf(level) >= LEVELS.indexOf(threshold)) sink(level, message);
  });
}
