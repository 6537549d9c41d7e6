// A small store of values that stay on the minion between jobs.
import path from "node:path";
import { type Config, ownFolder } from "../../../shared/config/config.ts";
import { UserError } from "../../../shared/errors.ts";
import { anyValue, dict, optional } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { readIfThere, replaceFile } from "../../../shared/host/atomic.ts";
import { withLock } from "../../../shared/host/lock.ts";
import { dumpYaml } from "../../../shared/render/yaml/dump.ts";
import { loadYaml } from "../../../shared/render/yaml/load.ts";
import { clone, type Dict, equal, isDict, isList, type Value } from "../../../shared/values/value.ts";

const storeFile = (config: Config): string => path.join(ownFolder(config, "data"), "datastore.yaml");

function readStore(config: Config): Dict {
  const file = storeFile(config);
  const store = loadYaml(readIfThere(file)?.toString() ?? "", { file }) ?? new Map();
  if (!isDict(store)) throw new UserError("The store is damaged. 'data.clear' empties it.", { file });
  return clone(store);
}

/** `read` may be left out by a change that replaces everything, so that it also mends a damaged store. */
function changeStore<T>(config: Config, edit: (store: Dict) => T, read = readStore): Promise<T> {
  return withLock(`${storeFile(config)}.lock`, () => {
    const store = read(config);
    const result = edit(store);
    replaceFile(storeFile(config), dumpYaml(store, { sortKeys: false }), { mode: 0o600, sync: true });
    return result;
  });
}

const replaceStore = (config: Config, store: Dict): Promise<true> =>
  changeStore(
    config,
    () => true,
    () => store,
  );

const valueOr = (store: Dict, key: Value, fallback: Value): Value =>
  store.has(key) ? (store.get(key) ?? null) : fallback;

const key = anyValue("The name of the entry.");
const value = anyValue("Its value.");
const fallback = optional(anyValue("What a missing entry gives."), null);

export const load = defineFunction({
  summary: "Give the whole store.",
  effect: "reads",
  args: {},
  run: (_, { config }) => readStore(config),
});

export const items = load;

export const keys = defineFunction({
  summary: "List the names in the store.",
  effect: "reads",
  args: {},
  run: (_, { config }) => [...readStore(config).keys()],
});

export const values = defineFunction({
  summary: "List the values in the store.",
  effect: "reads",
  args: {},
  run: (_, { config }) => [...readStore(config).values()],
});

export const has_key = defineFunction({
  summary: "Tell whether the store has an entry.",
  effect: "reads",
  args: { key },
  run: (args, { config }) => readStore(config).has(args.key),
});

export const get = defineFunction({
  summary: "Give the value of an entry, or a list of values for a list of names.",
  effect: "reads",
  args: { key, default: fallback },
  run(args, { config }) {
    const store = readStore(config);
    if (!isList(args.key)) return valueOr(store, args.key, args.default);
    const names = args.key.filter((name) => args.default !== null || store.has(name));
    return names.map((name) => valueOr(store, name, args.default));
  },
});

export const update = defineFunction({
  summary: "Set an entry.",
  effect: "idempotent",
  args: { key, value },
  run: (args, { config }) => changeStore(config, (store) => store.set(args.key, args.value).has(args.key)),
});

export const cas = defineFunction({
  summary: "Set an entry only if it has the expected value, and tell whether it had.",
  args: { key, value, old_value: anyValue("The value that it must have now.") },
  run: (args, { config }) =>
    changeStore(config, (store) => {
      const isExpected = equal(store.get(args.key), args.old_value);
      if (isExpected) store.set(args.key, args.value);
      return isExpected;
    }),
});

export const pop = defineFunction({
  summary: "Remove an entry and give its value.",
  args: { key, default: fallback },
  run: (args, { config }) =>
    changeStore(config, (store) => {
      const old = valueOr(store, args.key, args.default);
      store.delete(args.key);
      return old;
    }),
});

export const dump = defineFunction({
  summary: "Replace the whole store.",
  effect: "idempotent",
  args: { new_data: dict("The new content.") },
  run: ({ new_data }, { config }) => replaceStore(config, new_data),
});

export const clear = defineFunction({
  summary: "Empty the store.",
  effect: "idempotent",
  args: {},
  run: (_, { config }) => replaceStore(config, new Map()),
});
