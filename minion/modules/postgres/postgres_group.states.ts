import { text } from "../../../shared/functions/args.ts";
import { postgresState } from "./psql.ts";
import { passwordArguments, planNoRole, planRole, roleArguments } from "./roles.ts";

export const present = postgresState({
  summary: "Keep a PostgreSQL group: a role that by default cannot log in.",
  args: { name: text("The group."), ...roleArguments, ...passwordArguments },
  plan: (args, psql) => planRole("Group", args, psql),
});

export const absent = postgresState({
  summary: "Remove a PostgreSQL group.",
  args: { name: text("The group.") },
  plan: ({ name }, psql) => planNoRole("Group", name, psql),
});
