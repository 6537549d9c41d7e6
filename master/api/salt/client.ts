import type { Data, Dict } from "../../../shared/values/value.ts";
import type { Principal } from "../../access/access.ts";
import type { Master } from "../../services.ts";

export interface Doer {
  readonly principal: Principal;
  readonly master: Pick<Master, "runners" | "wheels" | "stopping"> & {
    readonly jobs: Pick<Master["jobs"], "newJid" | "find">;
  };
  /** Aborted if the client leaves before it is answered. */
  readonly gone: AbortSignal;
}

/** Reads a lowstate, or throws, and gives the work. That gives the items that the lowstate adds to `return`. */
export type Client = (low: Dict) => (doer: Doer) => Promise<Data[]>;
