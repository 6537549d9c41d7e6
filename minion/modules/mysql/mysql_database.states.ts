import { willBe } from "../../../shared/functions/reachable.ts";
import { change, type Report, unchanged } from "../../../shared/functions/state.ts";
import { mysqlState } from "./client.ts";
import { databaseArguments, dropStatement, findDatabase, writeDatabase } from "./databases.ts";

const SETTINGS = ["character_set", "collate"] as const;

/** Newer servers report `utf8` as `utf8mb3`. */
const spelling = (name: string): string => name.toLowerCase().replace("utf8mb3", "utf8");

export const present = mysqlState({
  summary: "Keep a MySQL or MariaDB database.",
  args: databaseArguments,
  async plan(args, mysql) {
    const { name } = args;
    const found = await findDatabase(mysql, name);
    if (!found)
      return willBe(`Database ${name}`, "created", { [name]: "Present" }, () => writeDatabase(mysql, "CREATE", args));
    const differing = SETTINGS.filter((key) => spelling(args[key] || found[key]) !== spelling(found[key]));
    if (!differing.length) return unchanged(`Database ${name} is as it should be.`);
    const alter = async (): Promise<Report> => {
      await writeDatabase(mysql, "ALTER", args);
      const now = await findDatabase(mysql, name);
      const changed = SETTINGS.filter((key) => now?.[key] !== found[key]);
      const changes = new Map(changed.map((key) => [key, { before: found[key], now: now?.[key] }]));
      return { changes, comment: `Database ${name} was altered.` };
    };
    return change(
      {},
      alter,
      `Database ${name} would get ${differing.map((key) => `${key} ${args[key]}`).join(" and ")}.`,
    );
  },
});

export const absent = mysqlState({
  summary: "Remove a MySQL or MariaDB database.",
  args: { name: databaseArguments.name },
  async plan({ name }, mysql) {
    const statement = dropStatement(name);
    if (!(await findDatabase(mysql, name))) return unchanged(`Database ${name} does not exist.`);
    return willBe(`Database ${name}`, "removed", { [name]: "Absent" }, () => mysql.run(statement));
  },
});
