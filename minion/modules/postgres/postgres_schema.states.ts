import { optional, text } from "../../../shared/functions/args.ts";
import { willBe } from "../../../shared/functions/reachable.ts";
import { unchanged } from "../../../shared/functions/state.ts";
import { createSchema, dropSchema, listDatabases, listSchemas } from "./databases.ts";
import { identifier, postgresState } from "./psql.ts";

const schema = { dbname: text("The database."), name: text("The schema.") };

export const present = postgresState({
  summary: "Keep a schema in a PostgreSQL database.",
  args: { ...schema, owner: optional(text("The role that owns it.")) },
  async plan({ dbname, name, owner }, server) {
    const [psql, subject] = [server.in(dbname), `Schema ${name} of ${dbname}`];
    const found = (await listSchemas(psql)).get(name);
    if (!found) return willBe(subject, "created", { [name]: "Present" }, () => createSchema(psql, name, owner));
    if (!owner || owner === found.owner) return unchanged(`${subject} is as it should be.`);
    const alter = `ALTER SCHEMA ${identifier(name)} OWNER TO ${identifier(owner)}`;
    return willBe(subject, `given to ${owner}`, { [name]: "Parameters changed" }, () => psql.run(alter));
  },
});

export const absent = postgresState({
  summary: "Remove an empty schema from a PostgreSQL database.",
  args: schema,
  async plan({ dbname, name }, server) {
    const [psql, subject] = [server.in(dbname), `Schema ${name} of ${dbname}`];
    const isThere = (await listDatabases(server)).has(dbname) && (await listSchemas(psql)).has(name);
    if (!isThere) return unchanged(`${subject} does not exist.`);
    return willBe(subject, "removed", { [name]: "Absent" }, () => dropSchema(psql, name));
  },
});
