import type { Context } from "../../../shared/functions/context.ts";
import { change, defineState, type Report, unchanged } from "../../../shared/functions/state.ts";
import { choices, current, installArguments, name, path, record, run } from "./alternatives.ts";

export const install = defineState({
  summary: "Keep a program in a group of alternatives, at a priority.",
  notes: "Tested against Debian's update-alternatives; Red Hat's tool follows its documented output.",
  args: installArguments,
  async plan({ name, link, path, priority }, context) {
    const extra = { link, path, priority };
    const isThere = (await choices(name, context)).get(path) === priority && record(name).link === link;
    if (isThere) return { ...unchanged(`${path} is an alternative for ${name} already`), extra };
    const apply = async (write: Context): Promise<Report> => {
      await run(write, "--install", link, name, path, priority);
      return { comment: `${path} is now an alternative for ${name}, which leads to ${current(name)}` };
    };
    return { ...change({ name, ...extra }, apply, `${path} would be an alternative for ${name}`), extra };
  },
});

export const remove = defineState({
  summary: "Keep a program out of a group of alternatives.",
  args: { name, path },
  async plan({ name, path }, context) {
    const extra = { path };
    if (!(await choices(name, context)).has(path))
      return { ...unchanged(`${path} is no alternative for ${name}`), extra };
    const apply = async (write: Context): Promise<Report> => {
      await run(write, "--remove", name, path);
      const now = current(name);
      return {
        changes: now ? { path: now } : { removed: path },
        comment: `${path} is no longer an alternative for ${name}`,
      };
    };
    return { ...change({ removed: path }, apply, `${path} would no longer be an alternative for ${name}`), extra };
  },
});

export const set = defineState({
  summary: "Keep a group of alternatives at one of its programs.",
  args: { name, path },
  plan({ name, path }) {
    const extra = { path };
    if (current(name) === path) return { ...unchanged(`${name} leads to ${path} already`), extra };
    const apply = async (write: Context): Promise<Report> => {
      await run(write, "--set", name, path);
      return { comment: `${name} now leads to ${path}` };
    };
    return { ...change({ path }, apply, `${name} would lead to ${path}`), extra };
  },
});

export const auto = defineState({
  summary: "Let a group of alternatives lead to its program of the highest priority.",
  args: { name },
  plan({ name }) {
    if (record(name).mode === "auto") return unchanged(`${name} is in automatic mode already`);
    const apply = async (write: Context): Promise<Report> => ({
      changes: { result: await run(write, "--auto", name) },
      comment: `${name} is now in automatic mode`,
    });
    return change({ result: "auto" }, apply, `${name} would be put in automatic mode`);
  },
});
