import { UserError } from "../../shared/errors.ts";
import type { Change, Database, Sharing } from "./store.ts";

/** The database is away, or can take no work just now. */
export class OutageError extends UserError {}

/** One connection to a database. */
export interface Engine {
  /** For messages. It holds no password. */
  readonly name: string;
  readonly types: Parameters<Change>[1];
  readonly db: Database;
  /** Only on a database that several masters can open. */
  readonly sharing?: Sharing;
  /** Returns once no other process is writing. */
  begin(sync: boolean): Promise<void>;
  /** Makes every commit so far durable. Absent where each is anyway. */
  sync?(): void;
  commit(): Promise<void>;
  /** Another statement of transaction control. */
  run(statement: string): Promise<void>;
  /** Waits out an outage, and says whether the transaction that it cut off was committed. It throws if it gives up. */
  recover?(outage: OutageError): Promise<boolean>;
  /** From here on `recover` gives up. */
  stopWaiting?(): void;
  close(): Promise<void>;
}
