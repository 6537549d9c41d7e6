import { OptionGroup } from "../config/config.ts";
import {
  type ArgTable,
  flag,
  integer,
  listOf,
  mapOf,
  number,
  oneOf,
  optional,
  secret,
  text,
  words,
} from "../functions/args.ts";

const syslogNames = (names: string): string[] => names.split(" ").map((name) => `LOG_${name}`);
const LEVELS = syslogNames("EMERG ALERT CRIT ERR WARNING NOTICE INFO DEBUG");
const FACILITIES = syslogNames(
  "KERN USER MAIL DAEMON AUTH AUTHPRIV SYSLOG LPR NEWS UUCP CRON FTP LOCAL0 LOCAL1 LOCAL2 LOCAL3 LOCAL4 LOCAL5 LOCAL6 LOCAL7",
);

const password = optional(secret(text("The role's password.")), "salt");
const database = {
  host: optional(text("The server, or the folder of its socket."), "localhost"),
  port: optional(integer("The server's port."), 5432),
  db: optional(text("The database."), "salt"),
  user: optional(text("The role."), "salt"),
  sslmode: optional(
    oneOf(["disable", "allow", "prefer", "require", "verify-ca", "verify-full"], "As PostgreSQL's `sslmode`."),
    "prefer",
  ),
  sslrootcert: optional(text("A file of the authorities to trust.")),
  sslcert: optional(text("The client certificate's file.")),
  sslkey: optional(text("The file of its key.")),
  sslcrl: optional(text("A file of revoked certificates.")),
};

/** Each returner's settings, by the names that `ret_kwargs` uses. */
export const SETTINGS = {
  rawfile_json: { filename: optional(text("The file that gets a line for each return."), "/var/log/salt/events") },
  syslog: {
    level: optional(oneOf(LEVELS, "The messages' level."), "LOG_INFO"),
    facility: optional(oneOf(FACILITIES, "Their facility."), "LOG_USER"),
    tag: optional(text("Their tag. Default: salt-minion or salt-master.")),
    options: optional(
      listOf(
        oneOf(syslogNames("PID CONS NDELAY ODELAY NOWAIT")),
        "LOG_PID adds the process id; the rest change nothing.",
      ),
      [],
    ),
    socket: optional(text("The syslog daemon's socket."), "/dev/log"),
  },
  webhook: {
    url: secret(text("The address that each return is posted to, as JSON.")),
    headers: optional(secret(mapOf(text(), "More headers, such as Authorization."))),
    timeout: optional(number("How many seconds to wait for the server."), 20),
    verify_ssl: optional(flag("Check the server's certificate."), true),
    ca_bundle: optional(text("A file of the authorities to trust.")),
  },
  slack: {
    api_key: optional(secret(text("A token with the chat:write scope."))),
    api_url: optional(text("Where the Web API is. Default https://slack.com/api/.")),
    profile: optional(text("The name of an option that holds `slack.api_key` in a mapping.")),
    channel: optional(text("The channel that returns are posted to."), "#general"),
    username: optional(text("The sender's name.")),
    as_user: optional(text("Slack's `as_user`, for classic apps.")),
    changes: optional(flag("Of a state run, show only the states that changed or failed."), false),
    only_show_failed: optional(flag("Of a state run, show only the states that failed."), false),
    yaml_format: optional(flag("Show the return as YAML."), false),
  },
  slack_webhook: {
    webhook: secret(text("An incoming webhook: its address, or the part after /services/.")),
    success_title: optional(text("The title of a success. `{NAME}` is a grain."), "{id} | Succeeded"),
    failure_title: optional(text("The title of a failure."), "{id} | Failed"),
    author_icon: optional(text("The address of a picture.")),
    show_tasks: optional(flag("Name the states that changed or failed."), false),
  },
  pgjsonb: { ...database, pass: password },
  postgres: { ...database, passwd: password },
} as const satisfies Record<string, ArgTable>;

export type ReturnerName = keyof typeof SETTINGS;

/** What stands before a setting's name among the options. */
export const prefixOf = (name: string): string =>
  name === "pgjsonb" || name === "postgres" ? `returner.${name}` : name;

export const returnerOptions = new OptionGroup(
  "Returners",
  ["minion", "master"],
  Object.fromEntries(
    Object.entries(SETTINGS).flatMap(([name, table]: [string, ArgTable]) =>
      Object.entries(table)
        // The slack module declares these two.
        .filter(([key]) => !key.startsWith("api_"))
        .map(([key, arg]) => [`${prefixOf(name)}.${key}`, { ...arg, role: "optional" as const }]),
    ),
  ),
);

export const standingReturners = new OptionGroup("Returners of every job", ["minion"], {
  return: optional(words("Returners that get the result of every job."), []),
});

export const eventReturnOptions = new OptionGroup("Returners of events", ["master"], {
  event_return: optional(words("Returners that get the master's events."), []),
  event_return_whitelist: optional(listOf(text(), "If given, only events whose tag matches one of these globs."), []),
  event_return_blacklist: optional(listOf(text(), "Globs for the tags of events to leave out."), []),
});
