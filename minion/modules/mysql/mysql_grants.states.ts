import { flag, optional, text } from "../../../shared/functions/args.ts";
import { willBe } from "../../../shared/functions/reachable.ts";
import { unchanged } from "../../../shared/functions/state.ts";
import { mysqlState } from "./client.ts";
import { type Grant, grantArguments, runGrant, ssl_option, statementsToGrant, statementsToRevoke } from "./grants.ts";

const named = { name: text("A name for the grant, for its changes."), ...grantArguments };
const describe = ({ grant, database, user, host }: Grant): string =>
  `The grant of ${grant} on ${database} to ${user}@${host}`;

export const present = mysqlState({
  summary: "Grant a MySQL or MariaDB account privileges.",
  args: { ...named, revoke_first: optional(flag("Revoke its other privileges on the same scope."), false), ssl_option },
  async plan(grant, mysql) {
    const statements = await statementsToGrant(mysql, grant);
    if (statements?.length === 0) return unchanged(`${describe(grant)} holds.`);
    return willBe(describe(grant), "made", { [grant.name]: "Present" }, () => runGrant(mysql, grant, statements));
  },
});

export const absent = mysqlState({
  summary: "Revoke whichever of these privileges a MySQL or MariaDB account has.",
  args: named,
  async plan(grant, mysql) {
    const statements = await statementsToRevoke(mysql, grant);
    if (!statements.length) return unchanged(`${describe(grant)} does not exist.`);
    return willBe(describe(grant), "revoked", { [grant.name]: "Absent" }, () => mysql.run(...statements));
  },
});
