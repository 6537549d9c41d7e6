// The master's figures, in Prometheus's text format. No label names a minion, so their number does not grow with a fleet.
import { version } from "../../package.json";
import type { Daemon } from "./assemble.ts";

type Samples = number | { readonly label: string; readonly values: Readonly<Record<string, number>> };

/** A name that ends in `_total` is a counter. Labels are our own words, and need no escaping. */
function family(name: string, help: string, samples: Samples): string {
  const lines =
    typeof samples === "number"
      ? [`${name} ${samples}`]
      : Object.entries(samples.values).map(([key, value]) => `${name}{${samples.label}="${key}"} ${value}`);
  const type = name.endsWith("_total") ? "counter" : "gauge";
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join("\n")}\n`;
}

function processMetrics(): string[] {
  const [{ user, system }, { rss, heapUsed }] = [process.cpuUsage(), process.memoryUsage()];
  return [
    family("process_start_time_seconds", "When the daemon started.", performance.timeOrigin / 1000),
    family("process_cpu_seconds_total", "Processor time of the daemon, without its workers.", (user + system) / 1e6),
    family("process_resident_memory_bytes", "Memory of the daemon, without its workers.", rss),
    family("saltern_heap_bytes", "The daemon's heap in use.", heapUsed),
    family(
      "saltern_busy_seconds_total",
      "Time that the daemon's event loop was busy.",
      performance.eventLoopUtilization().active / 1000,
    ),
  ];
}

export async function metricsOf({ keys, links, jobs, bus, store, eventRates }: Daemon): Promise<string> {
  const byStatus = { accepted: 0, pending: 0, denied: 0, rejected: 0 };
  for (const { status } of await keys.list()) byStatus[status]++;
  const running = await store.read((db) =>
    db.selectFrom("runs").select("id").where("status", "=", "running").execute(),
  );
  return [
    family("saltern_build_info", "The release.", { label: "version", values: { [version]: 1 } }),
    family("saltern_keys", "Minions' keys.", { label: "status", values: byStatus }),
    family("saltern_minions_connected", "Minions that can be sent jobs.", links.connectedCount),
    family("saltern_jobs_active", "Jobs that still wait for a minion.", jobs.own.length),
    family("saltern_job_verdicts_total", "How jobs ended, once for each minion.", {
      label: "verdict",
      values: jobs.verdicts,
    }),
    family("saltern_runs_active", "Orchestration runs that have not ended.", running.length),
    family("saltern_events_total", "Events fired since the store was made.", bus.cursor()),
    family("saltern_events_refused_total", "Events over max_minion_event_rate.", eventRates.refused),
    ...processMetrics(),
  ].join("");
}
