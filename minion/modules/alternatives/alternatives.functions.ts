import { defineFunction } from "../../../shared/functions/function.ts";
import {
  choices,
  current,
  display as displayGroup,
  installArguments,
  name,
  path,
  record,
  run,
} from "./alternatives.ts";

export const display = defineFunction({
  summary: "What the system says about a group of alternatives.",
  effect: "reads",
  args: { name },
  run: ({ name }, context) => displayGroup(name, context),
});

export const show_link = defineFunction({
  summary: "A group's link, or False.",
  effect: "reads",
  args: { name },
  run: ({ name }) => record(name).link ?? false,
});

export const show_current = defineFunction({
  summary: "The program that a group leads to, or False.",
  effect: "reads",
  args: { name },
  run: ({ name }) => current(name),
});

export const check_exists = defineFunction({
  summary: "Whether a program is one of a group's.",
  effect: "reads",
  args: { name, path },
  run: async ({ name, path }, context) => (await choices(name, context)).has(path),
});

export const check_installed = defineFunction({
  summary: "Whether a group leads to a program.",
  effect: "reads",
  args: { name, path },
  run: ({ name, path }) => current(name) === path,
});

export const install = defineFunction({
  summary: "Add a program to a group.",
  effect: "idempotent",
  args: installArguments,
  run: ({ name, link, path, priority }, context) => run(context, "--install", link, name, path, priority),
});

export const remove = defineFunction({
  summary: "Take a program out of a group.",
  args: { name, path },
  run: ({ name, path }, context) => run(context, "--remove", name, path),
});

export const auto = defineFunction({
  summary: "Let a group lead to its program of the highest priority.",
  effect: "idempotent",
  args: { name },
  run: ({ name }, context) => run(context, "--auto", name),
});

export const set = defineFunction({
  summary: "Make a group lead to one of its programs.",
  effect: "idempotent",
  args: { name, path },
  run: ({ name, path }, context) => run(context, "--set", name, path),
});
