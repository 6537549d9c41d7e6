import { optional, secret, text } from "../../../shared/functions/args.ts";

/** The arguments of every function and state. `connection_NAME` defaults to the option `mysql.NAME`. */
export const connection = {
  connection_host: optional(text("The server. Default: this machine's, through its socket.")),
  connection_port: optional(text("The server's port.")),
  connection_unix_socket: optional(text("The server's socket.")),
  connection_user: optional(text("The user to connect as.")),
  connection_pass: optional(secret(text("That user's password."))),
  connection_db: optional(text("The database to connect to.")),
  connection_charset: optional(text("The character set of a query's literals. Text always travels as UTF-8.")),
  connection_default_file: optional(text("An option file with these settings, such as /etc/mysql/debian.cnf.")),
  connection_default_group: optional(text("A group of that file to read besides [client].")),
};
