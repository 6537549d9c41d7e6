import { anyValue, flag, optional, text } from "../../../shared/functions/args.ts";
import { change, defineState, failed, type Plan, unchanged } from "../../../shared/functions/state.ts";
import { lookup, lookupOr } from "../../../shared/values/path.ts";
import { clone, type Data, type Dict, isList, truthy, type Value } from "../../../shared/values/value.ts";
import { appending, type Edit, holds, removing, setting } from "./edits.ts";
import { editGrains, reportedGrains } from "./store.ts";

const name = text("The grain, or a path into one such as `site:rack`.");
const delimiter = optional(text("Between the keys of the path."), ":");
const force = optional(flag("Allow a mapping or a list to be replaced, or to replace a plain value."), false);
const values = anyValue("A value, or a list of values.");

interface Editing {
  readonly path: string;
  /** Finishes "The grain was ...". */
  readonly verb: string;
  readonly predicted: Data;
  compute(grains: Dict): Edit;
  /** The changes to report, from the top-level grains that were written. Default: as predicted. */
  changes?(written: Dict): Dict;
}

function planEdit(grains: Dict, { path, verb, predicted, compute, changes }: Editing): Plan {
  const planned = compute(grains);
  if (!planned.values) return planned.failed ? failed(planned.reason) : unchanged(planned.reason);
  return change(
    predicted,
    async (context) => {
      const edit = await editGrains(context, compute);
      if (!edit.values) return { result: !edit.failed, changes: {}, comment: edit.reason };
      const written = clone(edit.values);
      reportedGrains(context).push(written);
      return { liveChanges: changes?.(written), comment: `Grain ${path} was ${verb}` };
    },
    `Grain ${path} would be ${verb}`,
  );
}

const withColons = (args: { name: string; delimiter: string }): string => args.name.replaceAll(args.delimiter, ":");

const eachOf = (value: Value): Value[] => (isList(value) ? value : [value]);

export const exists = defineState({
  summary: "Fail unless a grain exists.",
  args: { name, delimiter },
  plan: (args, { grains }) =>
    lookup(grains, args.name, args.delimiter) === undefined
      ? failed(`Grain ${args.name} does not exist`)
      : unchanged(`Grain ${args.name} exists`),
});

export const present = defineState({
  summary: "Keep a grain at a value.",
  args: { name, value: anyValue("The value."), delimiter, force },
  plan(args, { grains }) {
    const path = withColons(args);
    const isNew = lookup(grains, args.name, args.delimiter) === undefined;
    return planEdit(grains, {
      path: args.name,
      verb: "set",
      predicted: isNew ? { new: path } : { changed: new Map([[path, args.value]]) },
      compute: (now) => setting(now, args.name, args.value, args),
      changes: (written) => written,
    });
  },
});

export const absent = defineState({
  summary: "Keep a grain at None, or remove it.",
  args: { name, destructive: optional(flag("Remove the key too."), false), delimiter, force },
  plan(args, { grains }) {
    if (lookup(grains, args.name, args.delimiter) === undefined) return unchanged(`Grain ${args.name} does not exist`);
    return planEdit(grains, {
      path: args.name,
      verb: args.destructive ? "removed" : "set to None",
      predicted: args.destructive ? { deleted: withColons(args) } : { grain: withColons(args), value: null },
      compute: (now) => setting(now, args.name, null, args),
    });
  },
});

export const list_present = defineState({
  summary: "Keep values in a grain that is a list.",
  notes: "As in Salt, `changes` shows the list as it is at the end of the run.",
  args: { name, value: values, delimiter },
  plan(args, { grains }) {
    const compute = (now: Dict): Edit => {
      const old = lookupOr(now, args.name, [], args.delimiter);
      const missing = eachOf(args.value).filter((value) => !isList(old) || !holds(old, value));
      if (missing.length === 0) return { reason: `Grain ${args.name} already has the values`, failed: false };
      return appending(now, args.name, missing, args.delimiter, old === null);
    };
    const predicted = { new: lookupOr(grains, args.name, "", args.delimiter) };
    return planEdit(grains, {
      path: args.name,
      verb: "extended",
      predicted,
      compute,
      changes: (all) => new Map([["new", all]]),
    });
  },
});

export const list_absent = defineState({
  summary: "Keep values out of a grain that is a list.",
  args: { name, value: values, delimiter },
  plan(args, { grains }) {
    const old = lookup(grains, args.name, args.delimiter);
    if (!truthy(old)) return unchanged(`Grain ${args.name} is empty or does not exist`);
    const list = isList(old) ? old : [];
    const every = list.filter((item) => holds(eachOf(args.value), item));
    return planEdit(grains, {
      path: args.name,
      verb: "shortened",
      predicted: { deleted: eachOf(args.value).filter((value) => holds(list, value)) },
      compute: (now) => removing(now, args.name, every.length ? every : eachOf(args.value), args.delimiter),
    });
  },
});

export const append = defineState({
  summary: "Add a value to a grain that exists.",
  args: { name, value: values, convert: optional(flag("Make a list of a grain that is not one."), false), delimiter },
  plan(args, { grains }) {
    const old = lookup(grains, args.name, args.delimiter);
    if (old === undefined) return failed(`Grain ${args.name} does not exist`);
    const missing = eachOf(args.value).filter((value) => !isList(old) || !holds(old, value));
    if (missing.length === 0) return unchanged(`Grain ${args.name} already has the value`);
    return planEdit(grains, {
      path: args.name,
      verb: "extended",
      predicted: { added: args.value },
      compute: (now) =>
        appending(now, args.name, isList(args.value) ? missing : args.value, args.delimiter, args.convert),
    });
  },
});
