import { OptionGroup } from "../../../shared/config/config.ts";
import { connection } from "./connection.ts";

export const mysqlOptions = new OptionGroup(
  "MySQL and MariaDB states and functions",
  ["minion"],
  Object.fromEntries(Object.entries(connection).map(([name, arg]) => [name.replace("connection_", "mysql."), arg])),
);
