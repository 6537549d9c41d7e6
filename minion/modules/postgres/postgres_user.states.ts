import { optional, secret, text } from "../../../shared/functions/args.ts";
import { postgresState } from "./psql.ts";
import { passwordArguments, planNoRole, planRole, roleArguments } from "./roles.ts";

const name = text("The user.");
const default_password = optional(secret(text("A password that is set only when the user is created.")));

export const present = postgresState({
  summary: "Keep a PostgreSQL user. What is not given is left as it is.",
  args: { name, ...roleArguments, ...passwordArguments, default_password },
  plan: (args, psql) => planRole("User", args, psql),
});

export const absent = postgresState({
  summary: "Remove a PostgreSQL user.",
  args: { name },
  plan: (args, psql) => planNoRole("User", args.name, psql),
});
