// Keeps a daemon's timers in step with its schedule. A minion and a master differ only in their `ScheduleHost`.
import { messageOf, UserError } from "../errors.ts";
import { str } from "../values/repr.ts";
import { type Dict, equal, isDict, type Value } from "../values/value.ts";
import { readEntry, SETTINGS } from "./entry.ts";
import { type JobStatus, type ScheduleHost, TimedJob } from "./timed-job.ts";
import { isEnabled } from "./words.ts";

interface Known {
  /** All that it was made from. */
  readonly source: Value;
  readonly job?: TimedJob;
  readonly error?: string;
}

export class Scheduler {
  readonly #known = new Map<string, Known>();

  constructor(
    private readonly host: ScheduleHost,
    /** The jobs that have had their `run_on_start`. */
    private readonly begun = new Set<string>(),
  ) {}

  /** A job that has not changed keeps its timers. A bad one is logged, once. */
  set(schedule: Dict, whens: Dict = new Map()): void {
    const settings = new Map([...schedule].filter(([key]) => SETTINGS.includes(key)));
    const entries = new Map([...schedule].flatMap(([key, one]) => (settings.has(key) ? [] : [[str(key), one]])));
    for (const [name, { source, job }] of this.#known) {
      if (equal(source, [entries.get(name), settings, whens])) continue;
      job?.close();
      this.#known.delete(name);
    }
    for (const [name, written] of entries) {
      if (this.#known.has(name)) continue;
      this.#known.set(name, { source: [written, settings, whens], ...this.#make(name, written, settings, whens) });
    }
  }

  #make(name: string, written: Value, settings: Dict, whens: Dict): Omit<Known, "source"> {
    const { log } = this.host;
    try {
      const defaults = [...settings].filter(([key]) => key === "splay" || key === "skip_during_range");
      const entry = readEntry(name, isDict(written) ? new Map([...defaults, ...written]) : written, whens);
      for (const warning of entry.warnings) log.warning(`In the scheduled job '${name}', ${warning}`);
      const job = new TimedJob(entry, this.host, settings.get("skip_function")?.toString());
      if (!isEnabled(settings) || !entry.options.enabled) return { job };
      job.begin(!this.begun.has(name));
      this.begun.add(name);
      return { job };
    } catch (error) {
      log.error(`The scheduled job '${name}' will not run. ${messageOf(error)}`);
      return { error: messageOf(error) };
    }
  }

  status(name: string): JobStatus {
    const { job, error } = this.#known.get(name) ?? {};
    return job?.status ?? { error };
  }

  /** False if too many of it are running. */
  runNow(name: string): Promise<boolean> {
    const { job, error = "It is not in the schedule." } = this.#known.get(name) ?? {};
    if (!job) throw new UserError(`The scheduled job '${name}' cannot run. ${error}`);
    return job.runNow();
  }

  close(): void {
    this.set(new Map());
  }
}
