import type { FunctionDefinition } from "../../shared/functions/function.ts";
import type { Logger } from "../../shared/host/log.ts";
import type { Bus } from "../bus/bus.ts";
import type { Cluster } from "../cluster/cluster.ts";
import type { Links } from "../gateway/links.ts";
import type { Directory } from "../keys/directory.ts";
import type { Timing } from "./dispatch.ts";
import type { JobRecords } from "./records.ts";

export interface JobParts {
  /** The master's own. */
  readonly id: string;
  readonly records: JobRecords;
  readonly bus: Bus;
  readonly links: Links;
  readonly minions: Directory;
  readonly timing: Timing;
  readonly log: Logger;
  readonly cluster?: Cluster;
  /** Undefined for a function that only its minion knows. */
  describe(
    kind: "function" | "runner" | "wheel",
    name: string,
  ): Promise<Pick<FunctionDefinition, "args" | "aliases" | "effect"> | undefined>;
}
