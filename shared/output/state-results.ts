// Reads one minion's state results for showing.
import { str } from "../values/repr.ts";
import { asList, type Dict, isDict, numeric, toDict, truthy, type Value } from "../values/value.ts";

export interface StateResult {
  readonly module: string;
  readonly id: string;
  readonly name: string;
  readonly function: string;
  readonly result: boolean | null;
  readonly changes: Value;
  readonly warnings: readonly string[];
  readonly milliseconds: number;
  /** How many states it stands for, and how many of those changed, once compressed. */
  readonly count: number;
  readonly changedCount?: number;
  readonly fields: Dict;
}

export const isStateResult = (value: Value): value is Dict => isDict(value) && value.has("result");

function readResult(tag: string, fields: Dict): StateResult {
  const parts = tag.split("_|-");
  const result = fields.get("result") ?? null;
  return {
    module: parts[0] ?? "",
    id: parts[1] ?? tag,
    name: parts.slice(2, -1).join("_|-"),
    function: parts.at(-1) ?? "",
    result: result === null ? null : truthy(result),
    changes: fields.get("changes") ?? null,
    warnings: asList(fields.get("warnings")).map(str),
    milliseconds: Number.parseFloat(str(fields.get("duration") ?? 0)) || 0,
    count: 1,
    fields,
  };
}

/** In the order in which they ran. */
export function readResults(results: Dict): StateResult[] {
  const position = ({ fields }: StateResult): number => Number(numeric(fields.get("__run_num__")) ?? 0);
  return [...results]
    .flatMap(([tag, fields]) => (isStateResult(fields) ? [readResult(str(tag), fields)] : []))
    .sort((a, b) => position(a) - position(b));
}

function joined(first: StateResult, all: readonly StateResult[]): StateResult {
  const changed = all.filter(({ changes }) => truthy(changes));
  const changes = toDict({ "compressed changes": new Map(changed.map((one) => [one.name, one.changes])) });
  const milliseconds = Number(all.reduce((sum, one) => sum + one.milliseconds, 0).toFixed(3));
  const id = `${first.id} (${all.length})`;
  return {
    ...first,
    id,
    name: id,
    changes: changed.length ? changes : null,
    warnings: all.flatMap(({ warnings }) => warnings),
    milliseconds,
    count: all.length,
    changedCount: changed.length,
    fields: new Map([...first.fields, ["duration", milliseconds]]),
  };
}

/** Makes one of the states that share a module, an id, a file and a result. */
export function compress(results: readonly StateResult[]): StateResult[] {
  const groups = new Map<string, [StateResult, ...StateResult[]]>();
  for (const one of results) {
    const key = JSON.stringify([one.module, one.id, str(one.fields.get("__sls__") ?? null), one.result]);
    if (!groups.get(key)?.push(one)) groups.set(key, [one]);
  }
  return [...groups.values()].map((group) => (group.length > 1 ? joined(group[0], group) : group[0]));
}
