import fs from "node:fs";
import path from "node:path";
import { messageOf, UserError } from "../errors.ts";
import { createLogger, LEVELS, type Level, type Logger, type LogSink, plainLine } from "../host/log.ts";
import type { Config } from "./config.ts";
import { logOptions } from "./core.options.ts";

type Format = (level: keyof Logger, message: string) => string;

const PRIORITIES = { trace: 7, debug: 7, info: 6, warning: 4, error: 3, critical: 2 };

const datedLine: Format = (level, message) => `${new Date().toISOString()} ${plainLine(level, message)}`;

function jsonLine({ role, id }: Config): Format {
  return (level, message) =>
    JSON.stringify({ time: new Date().toISOString(), level, role, id, pid: process.pid, message });
}

/** systemd names the stream that leads to its journal, so that a child with another can tell. */
function isJournal(): boolean {
  if (!process.env.JOURNAL_STREAM) return false;
  const { dev, ino } = fs.fstatSync(2, { bigint: true });
  return process.env.JOURNAL_STREAM === `${dev}:${ino}`;
}

function toStderr(format: Format): LogSink {
  return (level, message) => {
    const line = format(level, message);
    process.stderr.write(`${isJournal() ? line.replace(/^/gm, `<${PRIORITIES[level]}>`) : line}\n`);
  };
}

export function appendToLog(file: string, text: string): void {
  if (/^\w+:\/\//.test(file)) throw new UserError(`${file} is an address, and log_file must be a path.`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.appendFileSync(file, text, { mode: 0o640 });
}

/** The file is opened for each message, so that it can be rotated with no signal. */
export function toFile(file: string, format: Format, complain: LogSink): LogSink {
  let hasComplained = false;
  return (level, message) => {
    try {
      appendToLog(file, `${format(level, message)}\n`);
    } catch (error) {
      if (!hasComplained) complain("warning", `Cannot write the log file: ${messageOf(error)}`);
      hasComplained = true;
    }
  };
}

function logFileOf(config: Config): string | undefined {
  const { log_file } = logOptions.read(config);
  if (!log_file) return undefined;
  return log_file.startsWith(config.root) || log_file.includes("://") ? log_file : path.join(config.root, log_file);
}

/** Throws if `next` moves the log to a file that cannot be written. */
export function checkLogMove(now: Config, next: Config): void {
  const file = logFileOf(next);
  try {
    if (file && file !== logFileOf(now)) appendToLog(file, "");
  } catch (error) {
    throw new UserError(`Cannot write the log file: ${messageOf(error)}`, next.places.get("log_file"));
  }
}

/** The logger that a configuration asks for. */
export function loggerFor(config: Config): Logger {
  const { log_level, log_level_logfile = log_level, log_format } = logOptions.read(config);
  const json = log_format === "json" ? jsonLine(config) : undefined;
  const stderr = toStderr(json ?? plainLine);
  const into = (file: string): LogSink => toFile(file, json ?? datedLine, stderr);
  const [file, { stderrFile }] = [logFileOf(config), config];
  const sinks: [Level, LogSink][] = file ? [[log_level_logfile, into(file)]] : [];
  if (!stderrFile || stderrFile !== file) sinks.push([log_level, stderrFile ? into(stderrFile) : stderr]);
  return createLogger("all", (level, message) => {
    for (const [threshold, sink] of sinks) if (LEVELS.indexOf(level) >= LEVELS.indexOf(threshold)) sink(level, message);
  });
}

/** A daemon's logger, which all its parts keep while reloads change where it writes. */
export function daemonLogger(config: Config): Logger & { follow(config: Config): void } {
  let current = loggerFor(config);
  return {
    ...createLogger("all", (level, message) => current[level](message)),
    follow(next) {
      current = loggerFor(next);
    },
  };
}
