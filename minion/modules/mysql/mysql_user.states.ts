import { text } from "../../../shared/functions/args.ts";
import { willBe } from "../../../shared/functions/reachable.ts";
import { type Plan, unchanged } from "../../../shared/functions/state.ts";
import {
  type Account,
  accountName,
  type Credentials,
  checkCredentials,
  credentialArguments,
  findAccount,
  hasCredentials,
  host,
  writeAccount,
} from "./accounts.ts";
import { AccessDeniedError, type Mysql, mysqlState } from "./client.ts";

const name = text("The user.");

async function planAccount(mysql: Mysql, account: Account, wanted: Credentials): Promise<Plan> {
  const { user, host } = account;
  const row = await findAccount(mysql, account);
  if (row && (await hasCredentials(mysql, account, row, wanted)))
    return unchanged(`User ${user}@${host} is as it should be.`);
  const write = (): Promise<void> => writeAccount(mysql, row ? "ALTER" : "CREATE", account, wanted);
  return willBe(
    `User ${user}@${host}`,
    row ? "given new credentials" : "created",
    { [user]: row ? "Updated" : "Present" },
    write,
  );
}

export const present = mysqlState({
  summary: "Keep a MySQL or MariaDB account, with its password.",
  args: { name, host, ...credentialArguments },
  async plan(args, mysql) {
    checkCredentials(args);
    const account = { user: args.name, host: args.host };
    const plan = await planAccount(mysql, account, args).catch(async (error) => {
      // The state that sets the password of the very user who connects must still get in on its next run.
      const isOwn =
        error instanceof AccessDeniedError && args.password && ((await mysql.user()) ?? "root") === args.name;
      return isOwn ? planAccount(mysql.with({ connection_pass: args.password }), account, args) : Promise.reject(error);
    });
    const isUnused = args.unix_socket && (args.password || args.password_hash);
    return isUnused ? { ...plan, warnings: ["With 'unix_socket' the account has no password."] } : plan;
  },
});

export const absent = mysqlState({
  summary: "Remove a MySQL or MariaDB account.",
  args: { name, host },
  async plan({ name: user, host }, mysql) {
    if (!(await findAccount(mysql, { user, host }))) return unchanged(`User ${user}@${host} does not exist.`);
    return willBe(`User ${user}@${host}`, "removed", { [user]: "Absent" }, () =>
      mysql.run(`DROP USER ${accountName({ user, host })}`),
    );
  },
});
