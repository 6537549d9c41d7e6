import { OptionGroup } from "../../../shared/config/config.ts";
import { integer, number, optional, secret, text } from "../../../shared/functions/args.ts";

export const postgresOptions = new OptionGroup("PostgreSQL states and functions", ["minion"], {
  "postgres.host": optional(text("The server, or the folder of its socket. Default: psql's.")),
  "postgres.port": optional(integer("The server's port.")),
  "postgres.user": optional(text("The role to connect as.")),
  "postgres.pass": optional(secret(text("Its password."))),
  "postgres.maintenance_db": optional(text("The database to connect to. Default: postgres.")),
  "postgres.bins_dir": optional(text("The folder of psql, if it is not on PATH.")),
  "postgres.timeout": optional(number("How many seconds a statement may take. Default: no limit.")),
});
