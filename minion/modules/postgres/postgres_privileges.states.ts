import { willBe } from "../../../shared/functions/reachable.ts";
import { unchanged } from "../../../shared/functions/state.ts";
import { type Grant, give, grant_option, grantArguments, prepend, revoke, standingOf } from "./privileges.ts";
import { postgresState } from "./psql.ts";

const describe = ({ privileges, object_type, object_name }: Grant): string =>
  object_type === "group"
    ? `Membership of ${object_name}`
    : `${privileges.join(", ")} on ${object_type} ${object_name}`;

export const present = postgresState({
  summary: "Grant a PostgreSQL role privileges on an object, or membership of a group.",
  args: { ...grantArguments, grant_option, prepend },
  async plan(grant, psql) {
    const [{ name }, standing] = [grant, await standingOf(psql, grant)];
    if (standing.hasAll) return unchanged(`${describe(grant)} is granted to ${name}.`);
    return willBe(describe(grant), `granted to ${name}`, { [name]: "Present" }, () => give(psql, grant, standing));
  },
});

export const absent = postgresState({
  summary: "Revoke whichever of these privileges a PostgreSQL role has.",
  args: { ...grantArguments, prepend },
  async plan(grant, psql) {
    const [{ name }, standing] = [grant, await standingOf(psql, grant)];
    if (!standing.hasAny) return unchanged(`${describe(grant)} is not granted to ${name}.`);
    return willBe(describe(grant), `revoked from ${name}`, { [name]: "Absent" }, () => revoke(psql, grant, standing));
  },
});
