// The engine that masters share. Writes take turns under one lock, so each sees what it would see on SQLite, and rows
// appear in the order of their sequence numbers. Every commit is synced: other masters act on what they read.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../../shared/errors.ts";
import { type Engine, OutageError } from "../engine.ts";
import type { Database, Fence, Sharing, SideChannel } from "../store.ts";
import { Connection } from "./connection.ts";

const STATEMENT_MS = 60_000;
const REDIAL_MS = 500;
const CHANNEL = "saltern";
const BEGIN = `begin isolation level read committed; select pg_advisory_xact_lock(hashtext('${CHANNEL}'), hashtext(current_schema()))`;

const sessionName = (member: string): string => `saltern ${member}`;

const disconnect = (connection: Connection, member: string): Promise<unknown> =>
  connection.query(
    "select pg_terminate_backend(pid) from pg_stat_activity " +
      "where application_name = $1 and usename = current_user and pid <> pg_backend_pid()",
    [sessionName(member)],
  );

class Postgres implements Engine, Sharing {
  readonly name: string;
  readonly db: Database;
  readonly types = { bytes: "bytea" } as const;
  readonly sharing = this;
  readonly #connection: Connection;
  /** Tells this process's notices from those of others. */
  readonly #signature = randomBytes(6).toString("hex");
  #fence?: Fence;
  /** Counted in the member's row too, which settles whether a commit that got no answer was made. */
  #commits = 0;
  #isPatient = true;

  constructor(
    private readonly url: URL,
    private readonly onClose: () => void,
  ) {
    this.#connection = new Connection(url, STATEMENT_MS);
    ({ name: this.name, db: this.db } = this.#connection);
  }

  async open(): Promise<void> {
    await this.#connection.open();
    await this.#configure();
  }

  async #configure(): Promise<void> {
    if (!this.#fence) return;
    await this.#connection.query(
      "select set_config('application_name', $1, false), set_config('idle_in_transaction_session_timeout', $2, false)",
      [sessionName(this.#fence.member), String(Math.ceil(this.#fence.stallMs))],
    );
  }

  fence(fence: Fence): Promise<void> {
    if (!/^\w+$/.test(fence.member)) throw new Error("A member's id is a word.");
    this.#fence = fence;
    return this.#configure();
  }

  async begin(): Promise<void> {
    // A command, or a master that is joining, must not hold up the cluster for ever if it freezes in a write.
    if (!this.#fence) await this.run(`${BEGIN}; set local idle_in_transaction_session_timeout = ${STATEMENT_MS}`);
    else if ((await this.#beginAs(this.#fence)) !== this.#commits) throw this.#lost();
  }

  /** A member is removed only under the lock, so one that is here now is here at the commit. Gives its count. */
  async #beginAs({ member }: Fence): Promise<unknown> {
    const { rows } = await this.#connection.query(`${BEGIN}; select commits from masters where id = '${member}'`);
    return rows[0]?.commits;
  }

  async commit(): Promise<void> {
    const member = this.#fence?.member;
    const count = member ? `update masters set commits = commits + 1 where id = '${member}'; ` : "";
    await this.run(`${count}notify ${CHANNEL}, '${this.#signature}'; commit`);
    if (member) this.#commits++;
  }

  async run(statement: string): Promise<void> {
    await this.#connection.query(statement);
  }

  async recover(outage: OutageError): Promise<boolean> {
    const fence = this.#fence;
    if (!fence) throw outage;
    for (let cause = outage; ; ) {
      if (!this.#isPatient) throw cause;
      fence.onOutage(cause);
      await sleep(REDIAL_MS);
      try {
        return await this.#wasCommitted(fence);
      } catch (error) {
        if (!(error instanceof OutageError)) throw error;
        cause = error;
      }
    }
  }

  async #wasCommitted(fence: Fence): Promise<boolean> {
    await this.open();
    await disconnect(this.#connection, fence.member);
    const commits = await this.#beginAs(fence);
    await this.run("rollback");
    if (commits === this.#commits) return false;
    // Fewer mean that the database has gone back in time, as after failing over to a replica that lagged.
    if (commits !== this.#commits + 1) throw this.#lost();
    this.#commits++;
    return true;
  }

  #lost(): UserError {
    this.#fence?.onLost();
    return new UserError("This master has lost its lease. The others go on with its work.");
  }

  sideChannel(patienceMs: number): SideChannel {
    const side = new Connection(this.url, patienceMs);
    let wasOpen = false;
    return {
      db: side.db,
      listen: async (onCommit) => {
        if (side.isOpen) return;
        // What ended this connection may have left the other waiting for an answer that will never come.
        if (wasOpen) this.#connection.close();
        wasOpen = false;
        await side.open((signature) => signature !== this.#signature && onCommit());
        wasOpen = true;
        await side.query(`listen ${CHANNEL}`);
      },
      disconnect: async (member) => void (await disconnect(side, member)),
      close: () => side.close(),
    };
  }

  stopWaiting(): void {
    this.#isPatient = false;
    setTimeout(() => this.#connection.close(), this.#fence?.stallMs ?? STATEMENT_MS).unref();
  }

  async close(): Promise<void> {
    this.#connection.close();
    this.onClose();
  }
}

export async function openPostgres(url: URL, onClose: () => void = () => {}): Promise<Engine> {
  const engine = new Postgres(url, onClose);
  await engine.open().catch(async (error: OutageError) => {
    await engine.close();
    throw new UserError(`${error.message} Check the option store, and that the database is there.`);
  });
  return engine;
}
