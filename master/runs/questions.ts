// What passes between the daemon and the worker that carries a run. The worker has no store of its own, so one that has
// outlived its daemon can commit nothing, and dispatches nothing.
import type { Call } from "../../shared/functions/fleet.ts";
import type { Entry } from "../../shared/steps/journal/entries.ts";
import type { JobRequest } from "../jobs/jobs.ts";
import type { Batch, Cancel } from "./records.ts";

export interface Assignment {
  readonly call: Call;
  readonly entries: readonly Entry[];
  /** The steps that watchers know of already, each with whether they know that it ended. */
  readonly told: ReadonlyMap<string, boolean>;
  readonly started: number;
  readonly busCursor: number;
  readonly cancel?: Cancel;
}

export type Question =
  | { readonly kind: "store"; readonly batch: Batch; readonly sync: boolean }
  /** As `jobs.run`, and the batch is stored with the job. The job's first news says that both are. */
  | { readonly kind: "job"; readonly batch: Batch; readonly request: JobRequest }
  | { readonly kind: "lock" | "unlock"; readonly name: string; readonly path: string }
  /** Answered when the run is cancelled in another way than `known`, or with nothing when it has ended. */
  | { readonly kind: "cancel"; readonly known?: Cancel };
