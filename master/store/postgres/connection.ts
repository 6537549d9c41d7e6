// One connection to PostgreSQL. It never reconnects by itself, so no statement can land outside its transaction.
import { PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler } from "kysely";
import pg from "pg";
import { codeOf, messageOf } from "../../../shared/errors.ts";
import { queriesOver } from "../dialect.ts";
import { OutageError } from "../engine.ts";
import type { Database } from "../store.ts";
import { describeUrl, driverUrl } from "./url.ts";

const CONNECT_MS = 5000;
/** The link, a server that is read-only or has ended the session, a deadlock, a full disk, a shutdown, an I/O error. */
const PASSING_FAULT = /^(08|25006|25P03|40|53|57|58)/;
const NO_PASSWORD = /client password must be a/;

// On reading ~/.pgpass the driver would tell the operator how its next release is to be called.
process.noDeprecation = true;

/** Every big integer that is stored is a time in ms or a count, which a number holds. */
const types: pg.CustomTypesConfig = {
  getTypeParser: (oid, format) => (oid === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(oid, format)),
};

/** PostgreSQL's text cannot hold NUL. */
const storable = (value: unknown): unknown => (typeof value === "string" ? value.replaceAll("\0", "\ufffd") : value);

export class Connection {
  readonly name: string;
  readonly db: Database;
  #client?: pg.Client;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly url: URL,
    private readonly patienceMs: number,
  ) {
    this.name = describeUrl(url);
    const dialect = {
      createAdapter: () => new PostgresAdapter(),
      createQueryCompiler: () => new PostgresQueryCompiler(),
      createIntrospector: (db: Database) => this.#introspector(db),
    };
    this.db = queriesOver(dialect, async ({ sql, parameters }) => {
      const { rows, rowCount } = await this.query(sql, parameters);
      return { rows: rows as never[], numAffectedRows: BigInt(rowCount ?? 0) };
    });
  }

  get isOpen(): boolean {
    return this.#client !== undefined;
  }

  async open(onNotice?: (payload: string | undefined) => void): Promise<void> {
    this.close();
    const limits = { connectionTimeoutMillis: CONNECT_MS, query_timeout: this.patienceMs, keepAlive: true };
    const client = new pg.Client({ connectionString: driverUrl(this.url), types, ...limits });
    client.on("error", () => this.#client === client && this.close());
    client.on("notification", ({ payload }) => onNotice?.(payload));
    await client.connect().catch((error) => {
      // Where the driver itself gives up, it leaves the socket open.
      client.connection.stream.destroy();
      throw this.#outage(NO_PASSWORD.test(messageOf(error)) ? "it asks for a password, and none was given" : error);
    });
    this.#client = client;
  }

  /** Of several statements, which can take no parameters, it gives the last one's result. */
  query(sql: string, parameters: readonly unknown[] = []): Promise<pg.QueryResult<Record<string, unknown>>> {
    const client = this.#client;
    const result = this.#turn.then(async () => {
      if (!client || client !== this.#client) throw this.#outage("the connection has ended");
      try {
        const results = await client.query(sql, parameters.map(storable));
        return Array.isArray(results) ? results.at(-1) : results;
      } catch (error) {
        if (error instanceof pg.DatabaseError && !PASSING_FAULT.test(error.code ?? "")) throw error;
        if (client === this.#client) this.close();
        throw this.#outage(error);
      }
    });
    this.#turn = result.catch(() => {});
    return result;
  }

  /** Waits for nothing, as the other end may be gone. The server undoes a transaction that is open. */
  close(): void {
    const client = this.#client;
    this.#client = undefined;
    void client?.end().catch(() => {});
    client?.connection.stream.destroy();
  }

  #outage(cause: unknown): OutageError {
    return new OutageError(`The store ${this.name} cannot be used: ${messageOf(cause) || codeOf(cause)}.`);
  }

  /** Another schema of the database may hold another cluster. */
  #introspector(db: Database): PostgresIntrospector {
    const introspector = new PostgresIntrospector(db);
    const everywhere = introspector.getTables.bind(introspector);
    introspector.getTables = async (options) => {
      const { rows } = await this.query("select current_schema() as own");
      return (await everywhere(options)).filter(({ schema }) => schema === rows[0]?.own);
    };
    return introspector;
  }
}
