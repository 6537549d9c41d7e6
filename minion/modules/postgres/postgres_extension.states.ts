import { willBe } from "../../../shared/functions/reachable.ts";
import { unchanged } from "../../../shared/functions/state.ts";
import {
  extensionArguments,
  extensionStatements,
  installedExtensions,
  removalArguments,
  removalStatement,
} from "./extensions.ts";
import { postgresState } from "./psql.ts";

export const present = postgresState({
  summary: "Keep an extension in the PostgreSQL database that `maintenance_db` names.",
  args: extensionArguments,
  async plan(args, psql) {
    const { name, schema } = args;
    const found = (await installedExtensions(psql)).get(name);
    const statements = extensionStatements(args, found);
    const done = found ? "Upgraded" : "Installed";
    const plan = statements.length
      ? willBe(`Extension ${name}`, done.toLowerCase(), { [name]: done }, () => psql.run(...statements))
      : unchanged(`Extension ${name} is installed.`);
    const isStuck = found?.extrelocatable === "f" && schema && schema !== found.schema_name;
    return isStuck ? { ...plan, warnings: [`It stays in the schema ${found.schema_name}: it cannot be moved.`] } : plan;
  },
});

export const absent = postgresState({
  summary: "Remove an extension from the PostgreSQL database that `maintenance_db` names.",
  args: removalArguments,
  async plan(args, psql) {
    const [{ name }, statement] = [args, removalStatement(args)];
    if (!(await installedExtensions(psql)).has(name)) return unchanged(`Extension ${name} is not installed.`);
    return willBe(`Extension ${name}`, "removed", { [name]: "Absent" }, () => psql.run(statement));
  },
});
