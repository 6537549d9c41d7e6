import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import type { Keywords } from "../../shared/functions/call.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import { runStates } from "../../shared/state/run.ts";
import { type Plain, toDict, toPlain } from "../../shared/values/value.ts";

export interface StateResult {
  readonly result: boolean | null;
  readonly changes: Record<string, Plain>;
  readonly comment: string;
  readonly warnings?: string[];
}

/** Runs one state through the engine, as a job of its own. `args` holds its `name`. */
export async function applyState(
  context: WritingContext,
  name: string,
  args: Keywords,
  { test = false } = {},
): Promise<StateResult> {
  const [state, fun] = name.split(".");
  const low = new Map([...toDict(args), ...toDict({ state, fun, __id__: "tested" })]);
  const { results } = await runStates({ ...context, memo: new Map() }, [low], { test, alone: true });
  return toPlain([...results.values()][0] ?? null) as unknown as StateResult;
}

/** All that a write below a folder would alter. */
export function snapshot(folder: string): Record<string, string> {
  const describe = (file: string): [string, string][] => {
    const stat = fs.lstatSync(file, { bigint: true });
    const own = `${stat.mode} ${stat.uid}:${stat.gid} ${stat.ino} ${stat.size} ${stat.mtimeNs} ${stat.ctimeNs}`;
    const content = stat.isFile() && stat.size < 1n << 16n ? fs.readFileSync(file, "base64") : "";
    const below = stat.isDirectory() ? fs.readdirSync(file).flatMap((name) => describe(path.join(file, name))) : [];
    return [[file, `${own} ${content}`], ...below];
  };
  return Object.fromEntries(describe(folder));
}

export interface Convergence {
  /** Reads what the state manages. Default: the test site's `out/` and `etc/`. */
  readonly observe?: () => unknown;
  /** Also expect the dry run's `changes` to be the apply's. For many states, Salt's two have different shapes. */
  readonly sameChanges?: boolean;
}

/**
 * What holds for every state that has something to do: a dry run writes nothing and predicts a change, the apply makes
 * one, and after it neither an apply nor a dry run finds anything to do. Gives the first two results.
 */
export async function converges(
  context: WritingContext & { readonly root: string },
  name: string,
  args: Keywords,
  {
    observe = () => ["out", "etc"].map((folder) => snapshot(path.join(context.root, folder))),
    sameChanges,
  }: Convergence = {},
): Promise<{ predicted: StateResult; applied: StateResult }> {
  const run = async (what: string, test: boolean, result: boolean | null): Promise<StateResult> => {
    const outcome = await applyState(context, name, args, { test });
    expect(outcome.result, `${what} of ${name}: ${outcome.comment}`).toBe(result);
    return outcome;
  };
  const before = await observe();
  const predicted = await run("The dry run", true, null);
  expect(await observe(), "The dry run wrote something").toEqual(before);

  const applied = await run("The apply", false, true);
  expect(applied.changes, "The apply reported no change").not.toEqual({});
  if (sameChanges) expect(predicted.changes, "The dry run predicted other changes").toEqual(applied.changes);
  const after = await observe();
  expect(after, "The apply changed nothing").not.toEqual(before);

  expect((await run("The second apply", false, true)).changes, "The second apply reported changes").toEqual({});
  expect((await run("The last dry run", true, true)).changes, "The last dry run predicted changes").toEqual({});
  expect(await observe(), "Something was written after the first apply").toEqual(after);
  return { predicted, applied };
}
