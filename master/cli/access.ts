// `master ui`, `master api-tokens`, `master sessions` and `master audit`.
import { ExitError, type Invocation, USAGE } from "../../shared/cli/command.ts";
import { UserError } from "../../shared/errors.ts";
import { createPrinter, type OUTPUT_FLAGS, type Printer } from "../../shared/output/printer.ts";
import { loadYaml } from "../../shared/render/yaml/load.ts";
import { toJson } from "../../shared/values/json.ts";
import { type Data, toDict, type Value } from "../../shared/values/value.ts";
import type * as control from "../access/access.control.ts";
import type { AuditEntry } from "../access/audit.ts";
import type { AUDIT_FLAGS, NEW_TOKEN_FLAGS, UI_FLAGS } from "./access.command.ts";
import { operator, withDaemon } from "./daemon.ts";
import { columns } from "./keys.ts";
import { timeOf } from "./tokens.ts";
import type { link } from "./ui.control.ts";

type Listing = Invocation<typeof OUTPUT_FLAGS>;
type Kind = "session" | "token";

const TOKEN_SECONDS = 90 * 86_400;
const MINIONS_NAMED = 3;

export async function printLink({ flags: { port }, load }: Invocation<typeof UI_FLAGS>): Promise<void> {
  const { config } = await load();
  const { url, seconds } = await withDaemon(config, (daemon) =>
    daemon.call<typeof link>("ui.link", { user: operator(), port }),
  );
  const { hostname, port: used } = new URL(url);
  const notes = [`This link signs you in with all rights. It works once, within ${seconds / 60} minutes.`];
  if (port && used !== String(port)) notes.push("The master serves HTTP already, so --port has no effect.");
  if (hostname === "127.0.0.1") notes.push(`From another machine, first: ssh -L ${used}:127.0.0.1:${used} MASTER`);
  process.stderr.write(`${notes.join("\n")}\n`);
  process.stdout.write(`${url}\n`);
}

/** YAML would trip over the `@` of `@jobs`, or the brackets of a pattern. */
const permissionIn = (word: string): Value => (/^\s*\{|: /.test(word) ? loadYaml(word, { file: "--allow" }) : word);

const endOf = ({ expires }: control.Listed): string => (expires === undefined ? "never" : timeOf(expires));

const statusOf = ({ expires = Number.POSITIVE_INFINITY }: control.Listed): string =>
  expires > Date.now() ? "good" : "expired";

const tokenData = (one: control.Listed): Record<string, Data> => ({
  ...{ name: one.label, status: statusOf(one), made: timeOf(one.start), expires: endOf(one) },
  ...{ user: one.origin, perms: one.perms },
});

export async function createToken({ words: [label = ""], flags, load }: Invocation<typeof NEW_TOKEN_FLAGS>) {
  if (!flags.allow.length) throw new ExitError("Say what it may do, as in: --allow '{web*: [state.apply]}'", USAGE);
  const seconds = flags.ttl === "never" ? undefined : (flags.ttl ?? TOKEN_SECONDS);
  const request = { label, perms: flags.allow.map(permissionIn), seconds, user: operator() };
  const { config } = await load();
  const printer = createPrinter(flags, config);
  const made = await withDaemon(config, (daemon) =>
    daemon.call<typeof control.createToken>("access.createToken", request),
  );
  if (printer.chosen) return printer.print(toDict({ ...tokenData(made), token: made.token }));
  process.stderr.write(`Send this as X-Auth-Token. It is shown only now. It expires: ${endOf(made)}.\n`);
  printer.write(made.token);
}

/** As data for an outputter that was asked for, and else as a table of `shown`. */
async function table<T>(
  printer: Printer,
  items: readonly T[],
  asData: (item: T) => Record<string, Data>,
  shown: Readonly<Record<string, (item: T) => string>>,
): Promise<void> {
  if (printer.chosen) return printer.print(items.map((item) => toDict(asData(item))));
  // A line break in a user's text must not pass for a row.
  const rows = items.map((item) => Object.values(shown).map((cell) => cell(item).replace(/[\n\r\t]/g, " ")));
  printer.write(rows.length ? columns([Object.keys(shown), ...rows]) : "There are none.");
}

async function held(kind: Kind, { flags, load }: Listing): Promise<[Printer, control.Listed[]]> {
  const { config } = await load();
  const printer = createPrinter(flags, config);
  return [printer, await withDaemon(config, (daemon) => daemon.call<typeof control.list>("access.list", { kind }))];
}

export async function listTokens(invocation: Listing): Promise<void> {
  await table(...(await held("token", invocation)), tokenData, {
    NAME: ({ label = "" }) => label,
    STATUS: statusOf,
    EXPIRES: endOf,
    "MADE BY": ({ origin }) => origin,
    PERMISSIONS: ({ perms = [] }) => toJson([...perms]),
  });
}

export async function listSessions(invocation: Listing): Promise<void> {
  const asData = (one: control.Listed): Record<string, Data> => ({
    ...{ user: one.name, eauth: one.eauth, address: one.origin },
    ...{ start: timeOf(one.start), expires: endOf(one) },
  });
  await table(...(await held("session", invocation)), asData, {
    USER: ({ name }) => name,
    BY: ({ eauth }) => eauth,
    FROM: ({ origin }) => origin,
    SINCE: ({ start }) => timeOf(start),
    EXPIRES: endOf,
  });
}

export async function revoke(kind: Kind, { words: [name = ""], load }: Pick<Invocation, "words" | "load">) {
  const count = await withDaemon((await load()).config, (daemon) =>
    daemon.call<typeof control.revoke>("access.revoke", { kind, name, user: operator() }),
  );
  if (!count && kind === "token") throw new UserError("There is no such API token. See 'master api-tokens list'.");
  if (!count) throw new UserError(`${name} has no session. See 'master sessions list'.`);
  process.stdout.write(kind === "token" ? `Token ${name} revoked.\n` : `Sessions of ${name} ended: ${count}.\n`);
}

function storyOf({ what, target, minions = [], why }: AuditEntry): string {
  const more = minions.length > MINIONS_NAMED ? ` and ${minions.length - MINIONS_NAMED} more` : "";
  const reached = minions.length > 0 && `(${minions.slice(0, MINIONS_NAMED).join(", ")}${more})`;
  return [what, target && `on ${target}`, reached, why && `- ${why}`].filter(Boolean).join(" ");
}

export async function showAudit(invocation: Invocation<typeof AUDIT_FLAGS>): Promise<void> {
  const { user, since, refused, limit = 50 } = invocation.flags;
  const query = {
    user,
    refused,
    limit,
    since: since === undefined ? undefined : Math.floor(Date.now() - since * 1000),
  };
  const { config } = await invocation.load();
  const printer = createPrinter(invocation.flags, config);
  const entries = await withDaemon(config, (daemon) => daemon.call<typeof control.audit>("access.audit", query));
  await table(printer, entries, (entry) => ({ ...entry, time: new Date(entry.time).toISOString() }), {
    TIME: ({ time }) => timeOf(time),
    USER: ({ user }) => user,
    FROM: ({ address }) => address,
    VERDICT: ({ allowed }) => (allowed ? "allowed" : "refused"),
    ACTION: ({ action }) => action,
    JOB: ({ jid = "" }) => jid,
    WHAT: storyOf,
  });
}
