import { text } from "../../../shared/functions/args.ts";
import { willBe } from "../../../shared/functions/reachable.ts";
import { failed, unchanged } from "../../../shared/functions/state.ts";
import {
  alterDatabase,
  createDatabase,
  databaseArguments,
  dropDatabase,
  listDatabases,
  owner_recurse,
} from "./databases.ts";
import { postgresState } from "./psql.ts";

/** `UTF-8` is `UTF8`, and `en_US.UTF-8` is `en_US.utf8`. */
const spelling = (name = ""): string => name.toLowerCase().replace(/[-_]/g, "");

export const present = postgresState({
  summary: "Keep a PostgreSQL database.",
  args: { name: text("The database."), ...databaseArguments, owner_recurse },
  async plan(args, psql) {
    const { name } = args;
    const found = (await listDatabases(psql)).get(name);
    if (!found) return willBe(`Database ${name}`, "created", { [name]: "Present" }, () => createDatabase(psql, args));
    const fixed = Object.entries({ Encoding: args.encoding, Collate: args.lc_collate, Ctype: args.lc_ctype })
      .filter(([key, wanted]) => wanted && spelling(wanted) !== spelling(found[key]))
      .map(([key, wanted]) => `${key} is ${found[key]}, not ${wanted}`);
    if (fixed.length)
      return failed(`Database ${name} differs in what only a new database can change: ${fixed.join("; ")}.`);
    const owner = args.owner === found.Owner ? undefined : args.owner;
    const tablespace = args.tablespace === found.Tablespace ? undefined : args.tablespace;
    if (!owner && !tablespace) return unchanged(`Database ${name} is as it should be.`);
    return willBe(`Database ${name}`, "altered", { [name]: "Parameters changed" }, () =>
      alterDatabase(psql, { ...args, owner, tablespace }),
    );
  },
});

export const absent = postgresState({
  summary: "Remove a PostgreSQL database.",
  args: { name: text("The database.") },
  async plan({ name }, psql) {
    if (!(await listDatabases(psql)).has(name)) return unchanged(`Database ${name} does not exist.`);
    return willBe(`Database ${name}`, "removed", { [name]: "Absent" }, () => dropDatabase(psql, name));
  },
});
