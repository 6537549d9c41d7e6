// Salt's ways of laying one mapping over another.
import { UserError } from "../errors.ts";
import { clone, type Dict, equal, isDict, isList } from "./value.ts";

export const MERGE_STRATEGIES = ["smart", "recurse", "overwrite", "list", "aggregate", "none"] as const;

export interface MergeOptions {
  readonly strategy?: string;
  /** Add a list's new items to the old list, where otherwise it would replace it. */
  readonly mergeLists?: boolean;
}

/** Lays `over` on `base`, in place. What `over` holds is shared with `base`, not copied. */
export function update(base: Dict, over: Dict, options: { recursive?: boolean; mergeLists?: boolean } = {}): Dict {
  for (const [key, value] of over) {
    const old = options.recursive === false ? undefined : base.get(key);
    if (isDict(old) && isDict(value)) update(old, value, options);
    else if (options.mergeLists && isList(old) && isList(value)) {
      base.set(key, [...clone(old), ...value.filter((item) => !old.some((known) => equal(known, item)))]);
    } else base.set(key, value);
  }
  return base;
}

/** A new mapping. It shares nothing with `base`. */
export function merge(base: Dict, over: Dict, { strategy = "smart", mergeLists }: MergeOptions = {}): Dict {
  const made = clone(base);
  switch (strategy) {
    case "smart":
    case "recurse":
    case "none":
      return update(made, over, { mergeLists });
    case "overwrite":
      return update(made, over, { recursive: false });
    case "aggregate":
      // Without the tags of the yamlex renderer, only the top level is aggregated.
      return update(made, over, { recursive: false });
    case "list":
      for (const [key, value] of made) if (over.has(key)) made.set(key, [value, over.get(key) ?? null]);
      return made;
    default:
      throw new UserError(`There is no merging strategy '${strategy}'. Use one of ${MERGE_STRATEGIES.join(", ")}.`);
  }
}
