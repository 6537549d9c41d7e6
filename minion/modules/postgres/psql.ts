// The way to the server. SQL goes to psql's input and the password to its environment, so neither is in a process list.
import { UserError } from "../../../shared/errors.ts";
import { type ArgTable, type Bound, optional, secret, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { UnreachableError, whenReachable } from "../../../shared/functions/reachable.ts";
import { setting } from "../../../shared/functions/setting.ts";
import type { Plan, StateDefinition } from "../../../shared/functions/state.ts";
import { uidOf } from "../../../shared/host/accounts.ts";
import { which } from "../../../shared/host/exec.ts";

export const login = {
  user: optional(text("The role to connect as. Default: the option postgres.user.")),
  host: optional(text("The server, or the folder of its socket. Default: the option postgres.host.")),
  port: optional(text("The server's port. Default: the option postgres.port.")),
  maintenance_db: optional(text("The database to connect to. Default: postgres.")),
  password: optional(secret(text("The password of the role that connects. Default: the option postgres.pass."))),
};
export const runas = optional(text("The system user who runs psql. Default, for root and a local socket: postgres."));
export const connection = { ...login, runas };

/** The same under the names that states, and the functions for schemas, give them. */
export const prefixedLogin = {
  user: runas,
  db_user: login.user,
  db_password: login.password,
  db_host: login.host,
  db_port: login.port,
};
const stateConnection = { ...prefixedLogin, maintenance_db: login.maintenance_db };

export type Connection = Partial<Bound<typeof connection>>;
export type Row = Record<string, string>;

const CONNECTION_FAILED = 2;
const LONGEST_NAME_BYTES = 63;
const CSV_FIELD = /(?:"([^"]*(?:""[^"]*)*)"|([^,\n]*))([,\n])/g;

export function literal(value: string): string {
  if (value.includes("\0")) throw new UserError("PostgreSQL takes no NUL character in text.");
  return `E'${value.replace(/['\\]/g, "$&$&")}'`;
}

export function identifier(name: string): string {
  if (Buffer.byteLength(name) > LONGEST_NAME_BYTES) {
    throw new UserError(`PostgreSQL would cut the name '${name}' short: it keeps ${LONGEST_NAME_BYTES} bytes.`);
  }
  return `"${name.replaceAll('"', '""')}"`;
}

/** `KEYWORD value`, or nothing for a value that was not given. */
export const clause = (keyword: string, value: string | undefined, quote = identifier): string =>
  value ? ` ${keyword} ${quote(value)}` : "";

function parseCsv(csv: string): Row[] {
  const lines: string[][] = [[]];
  for (const [, quoted, bare = "", end] of csv.matchAll(CSV_FIELD)) {
    lines.at(-1)?.push(quoted?.replaceAll('""', '"') ?? bare);
    if (end === "\n") lines.push([]);
  }
  const [header = [], ...rows] = lines.slice(0, -1);
  return rows.map((row) => Object.fromEntries(header.map((name, i) => [name, row[i] ?? ""])));
}

/** Rows by the value of one column. */
export const byColumn = (rows: readonly Row[], column: string): Map<string, Row> =>
  new Map(rows.map((row) => [row[column] ?? "", row]));

export class Psql {
  constructor(
    private readonly context: Context,
    private readonly given: Connection,
  ) {}

  static prefixed(context: Context, args: Bound<typeof prefixedLogin>, database?: string): Psql {
    const { user: runas, db_user: user, db_password: password, db_host: host, db_port: port } = args;
    return new Psql(context, { runas, user, password, host, port, maintenance_db: database });
  }

  in(database: string): Psql {
    return new Psql(this.context, { ...this.given, maintenance_db: database });
  }

  /** Every value is text, and NULL is empty. */
  async rows(query: string, { write = false } = {}): Promise<Row[]> {
    const copy = `COPY (${query.replace(/[\s;]+$/, "")}\n) TO STDOUT WITH CSV HEADER`;
    return parseCsv(await this.#send(write ? ["START TRANSACTION READ WRITE", copy, "COMMIT"] : [copy]));
  }

  /** Several statements are one transaction. */
  async run(...statements: readonly string[]): Promise<void> {
    if (statements.length) await this.#send([statements.join(";\n")]);
  }

  async #send(commands: readonly string[]): Promise<string> {
    const { context, given } = this;
    const option = (name: string): Promise<string | undefined> => setting(context, `postgres.${name}`);
    const folder = await option("bins_dir");
    const program = (folder && which(`${folder}/psql`)) || which("psql");
    if (!program) throw new UnreachableError("psql is not installed. If it is, set the option postgres.bins_dir.");
    const host = given.host || (await option("host"));
    const isLocal = !host || host.startsWith("/");
    const mayBePostgres = isLocal && process.getuid?.() === 0 && uidOf("postgres") !== undefined;
    const env = {
      PATH: process.env.PATH,
      HOME: given.runas || mayBePostgres ? undefined : process.env.HOME,
      PGHOST: host,
      PGPORT: given.port || (await option("port")),
      PGUSER: given.user || (await option("user")),
      PGPASSWORD: given.password ?? (await option("pass")),
      // As an argument, a name with `=` in it would be read as connection settings.
      PGDATABASE: given.maintenance_db || (await option("maintenance_db")) || "postgres",
      PGCLIENTENCODING: "UTF8",
      PGCONNECT_TIMEOUT: "30",
    };
    const variables = ["--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"];
    const ran = await context.exec([program, "--no-psqlrc", "--no-password", "--quiet", ...variables], {
      // \gexec hands text to the server as it is: psql looks for no backslash command or variable in it.
      input: commands.map((command) => `SELECT ${literal(command)} \\gexec\n`).join(""),
      user: given.runas || (mayBePostgres ? "postgres" : undefined),
      env: Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined)),
      ...{ cleanEnv: true, cwd: "/", timeoutSeconds: Number(await option("timeout")), signal: context.job.signal },
    });
    if (ran.status === 0) return ran.stdout;
    if (ran.timedOut) throw new UserError("psql took longer than the option postgres.timeout allows.");
    const said = ran.stderr.replace(/^(psql: error:|ERROR:) */gm, "").replace(/ at character \d+$/m, "");
    throw new (ran.status === CONNECTION_FAILED ? UnreachableError : UserError)(`PostgreSQL: ${said.trim()}`);
  }
}

/** A state with the arguments that say how to connect. */
export function postgresState<const Table extends ArgTable>(definition: {
  readonly summary: string;
  readonly notes?: string;
  readonly args: Table;
  plan(args: Bound<Table>, psql: Psql): Promise<Plan>;
}): StateDefinition {
  return {
    ...definition,
    args: { ...definition.args, ...stateConnection },
    plan(bound, context) {
      const args = bound as Bound<typeof stateConnection>;
      return whenReachable(() =>
        definition.plan(bound as Bound<Table>, Psql.prefixed(context, args, args.maintenance_db)),
      );
    },
  };
}
