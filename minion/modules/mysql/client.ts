// The way to the server. SQL goes to the client's input and the password to its environment, so neither is in a process list.
import { UserError } from "../../../shared/errors.ts";
import type { ArgTable, Bound } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { UnreachableError, whenReachable } from "../../../shared/functions/reachable.ts";
import { setting } from "../../../shared/functions/setting.ts";
import type { Plan, StateContext, StateDefinition } from "../../../shared/functions/state.ts";
import { readIfThere } from "../../../shared/host/atomic.ts";
import { which } from "../../../shared/host/exec.ts";
import { decodeText } from "../../../shared/host/text.ts";
import { connection } from "./connection.ts";

export type Connection = Partial<Bound<typeof connection>>;
export type Row = Record<string, string | null>;

/** What one statement gave: rows, or the number of rows that it changed. */
export type Answer = { readonly columns: string[]; readonly rows: (string | null)[][] } | { readonly affected: number };

export class AccessDeniedError extends UnreachableError {}

const ACCESS_DENIED = ["1045", "1698"];
const NO_CONNECTION = ["2002", "2003", "2005"];
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", quot: '"', amp: "&" };

/** In the client's verbose output: a statement's echo, a result, or the report of one that has none. */
const OUTPUT = /^-{14}\n[\s\S]*?\n-{14}\n|<resultset [\s\S]*?<\/resultset>|^Query OK, (\d+) row/gm;
const FIELD = /<field name="([^"]*)"(?: xsi:nil="true" \/>|>([^<]*)<\/field>)/g;

/** The quoting below, and the form of SHOW GRANTS, hold in this mode whatever the server's own is. */
const PLAIN_MODE = "SET SESSION sql_mode = ''";

export const literal = (value: string): string =>
  `'${value.replace(/['\\]/g, "$&$&").replaceAll("\0", "\\0").replaceAll("\n", "\\n").replaceAll("\r", "\\r")}'`;

export function identifier(name: string): string {
  if (/\p{Cc}/u.test(name)) throw new UserError(`The name ${JSON.stringify(name)} holds a control character.`);
  return `\`${name.replaceAll("`", "``")}\``;
}

function parseAnswers(output: string): Answer[] {
  const plain = (xml: string): string => xml.replace(/&(lt|gt|quot|amp);/g, (_, name) => ENTITIES[name] ?? "");
  return [...output.matchAll(OUTPUT)].flatMap(([block, affected]): Answer[] => {
    if (affected) return [{ affected: Number(affected) }];
    if (!block.startsWith("<")) return [];
    const rows = block
      .split("<row>")
      .slice(1)
      .map((row) => [...row.matchAll(FIELD)]);
    const columns = (rows[0] ?? []).map(([, name = ""]) => plain(name));
    return [
      { columns, rows: rows.map((row) => row.map(([, , value]) => (value === undefined ? null : plain(value)))) },
    ];
  });
}

/** The settings in an option file that a client library would read. */
function readOptionFile(file: string, group: string | undefined): Map<string, string> {
  const bytes = readIfThere(file);
  if (!bytes) throw new UnreachableError(`The option file ${file} does not exist.`);
  const found = new Map<string, string>();
  let isRead = false;
  for (const line of decodeText(bytes, file).split("\n")) {
    const header = /^\s*\[(.*?)\]/.exec(line)?.[1];
    if (header) isRead = ["client", "client-server", "client-mariadb", group].includes(header);
    const [, key, , quoted, bare = ""] = /^\s*([\w-]+)\s*=\s*(?:(["'])(.*)\2|(.*?))\s*(?:#.*)?\s*$/.exec(line) ?? [];
    if (isRead && key) found.set(key.replaceAll("_", "-"), (quoted ?? bare).replace(/\\(["'\\])/g, "$1"));
  }
  return found;
}

export class Mysql {
  constructor(
    private readonly context: Context,
    private readonly given: Connection,
  ) {}

  with(changes: Connection): Mysql {
    return new Mysql(this.context, { ...this.given, ...changes });
  }

  async rows(query: string): Promise<Row[]> {
    const answer = (await this.run(query)).at(-1);
    if (!answer || "affected" in answer) return [];
    return answer.rows.map((row) => Object.fromEntries(answer.columns.map((name, i) => [name, row[i] ?? null])));
  }

  async column(query: string): Promise<string[]> {
    return (await this.rows(query)).map((row) => Object.values(row)[0] ?? "");
  }

  /** For statements of ours. It stops at the first that fails. */
  run(...statements: readonly string[]): Promise<Answer[]> {
    return this.#send([PLAIN_MODE, ...statements].map((statement) => `${statement};\n`).join(""), []);
  }

  /** For a user's SQL, in the server's own mode. */
  async script(sql: string, flags: readonly string[]): Promise<Answer[]> {
    const charset = await this.#setting("charset");
    return this.#send(sql, [
      ...flags,
      ...(charset ? [`--init-command=SET character_set_connection = ${identifier(charset)}`] : []),
    ]);
  }

  /** The name that it logs in with, if one is set. */
  async user(): Promise<string | undefined> {
    return (await this.#options()).get("user");
  }

  /** An option file that is given as an argument stands in for the options. */
  async #setting(name: string): Promise<string | undefined> {
    const given = this.given[`connection_${name}` as keyof Connection];
    return given ?? (this.given.connection_default_file ? undefined : setting(this.context, `mysql.${name}`));
  }

  async #options(): Promise<Map<string, string>> {
    const file = await this.#setting("default_file");
    const options = file ? readOptionFile(file, await this.#setting("default_group")) : new Map<string, string>();
    const names = { host: "host", port: "port", socket: "unix_socket", user: "user", password: "pass", database: "db" };
    for (const [option, name] of Object.entries(names)) {
      const value = await this.#setting(name);
      if (value) options.set(option, value);
    }
    // `localhost` means the socket, but MariaDB's client picks its protocol by which of these two it is given.
    options.delete((options.get("host") ?? "localhost") === "localhost" ? "port" : "socket");
    return options;
  }

  async #send(input: string, flags: readonly string[]): Promise<Answer[]> {
    const program = which("mariadb") ?? which("mysql");
    if (!program) throw new UnreachableError("Neither of the clients mariadb and mysql is installed.");
    const options = await this.#options();
    const argv = [
      // In binary mode the client obeys no command of its own, such as `system`, but for `delimiter`.
      ...[program, "--no-defaults", "--batch", "--binary-mode", "--xml", "-vv", "--local-infile=0"],
      ...["--default-character-set=utf8mb4", "--connect-timeout=30", ...flags],
      ...[...options].flatMap(([key, value]) =>
        /^(host|port|socket|user|database|ssl-.+)$/.test(key) ? `--${key}=${value}` : [],
      ),
    ];
    const env = { PATH: process.env.PATH, MYSQL_PWD: options.get("password") };
    const ran = await this.context.exec(argv, { input, env, cleanEnv: true, signal: this.context.job.signal });
    if (ran.status === 0) return parseAnswers(ran.stdout);
    // The client may echo the statement before its error, and the server quotes it after `near`.
    const [, code = "", said = ran.stderr.trim()] = /^ERROR (\d+).*?: (.*)/m.exec(ran.stderr) ?? [];
    const message = `MySQL error${code && ` ${code}`}: ${/IDENTIFIED/i.test(input) ? said.replace(/ near '.*/, "") : said}`;
    if (ACCESS_DENIED.includes(code)) throw new AccessDeniedError(message);
    throw new (NO_CONNECTION.includes(code) ? UnreachableError : UserError)(message);
  }
}

export const notes = "Tested against MariaDB. What differs in Oracle's MySQL is written from its manual.";

/** A state with the arguments that say how to connect. */
export function mysqlState<const Table extends ArgTable>(definition: {
  readonly summary: string;
  readonly args: Table;
  plan(args: Bound<Table>, mysql: Mysql, context: StateContext): Promise<Plan>;
}): StateDefinition {
  return {
    ...{ ...definition, notes, args: { ...definition.args, ...connection } },
    plan: (bound, context) =>
      whenReachable(() => definition.plan(bound as Bound<Table>, new Mysql(context, bound as Connection), context)),
  };
}
