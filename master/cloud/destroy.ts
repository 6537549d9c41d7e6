// Undoes the resources of an SLS file. It asks the providers what is there, so it can be repeated at any point.
import { messageOf, UserError } from "../../shared/errors.ts";
import type { Context } from "../../shared/functions/context.ts";
import { isPending } from "../../shared/functions/state.ts";
import { bindArguments, ownArguments } from "../../shared/state/arguments.ts";
import { about, type Node } from "../../shared/state/graph.ts";
import { resolveReferences } from "../../shared/state/references.ts";
import { type Dict, toDict, type Value } from "../../shared/values/value.ts";
import { isOurs } from "./accounts.ts";
import { isResourceState } from "./define.ts";
import { enrollingOf, originOf } from "./enrol.ts";
import type { Kind, Specs } from "./provider.ts";
import { hasLeftKey, remove } from "./remove.ts";
import { accountOf, DISPOSABLE_LABEL, outputsOf, resourcesOf, titleOf, type Wanted } from "./wanted.ts";

/** Each kind stands on those after it. */
const KINDS: readonly Kind[] = ["dns", "instance", "disk", "firewall", "network"];

export interface Removal {
  readonly kind: Kind;
  readonly title: string;
  /** Why it stays, or what goes with it. */
  readonly note?: string;
  /** Absent if it stays, or is gone already. */
  run?(): Promise<unknown>;
}

async function wantedBy(node: Node, context: Context, results: Map<Value, Dict>): Promise<Wanted | undefined> {
  const definition = await context.states.get(node.state.function);
  if (!isResourceState(definition)) return undefined;
  const { low } = resolveReferences(node, results, true);
  const { bound, faults, refusals } = bindArguments(node, definition, ownArguments(low, definition));
  const problems = [...node.missing, ...refusals, ...faults];
  if (problems.length) throw new UserError(problems.join("\n"));
  try {
    return definition.wanted(bound);
  } catch (error) {
    throw new UserError(about(low, undefined, messageOf(error)));
  }
}

/** `deleteDisks` is the user's word that disks go, whatever their states say. */
export async function planDestruction(
  context: Context,
  order: readonly Node[],
  deleteDisks: boolean,
): Promise<Removal[]> {
  const results = new Map<Value, Dict>();

  async function removalOf(node: Node, wanted: Wanted): Promise<Omit<Removal, "kind" | "title">> {
    const { kind, address, choice, spec, labels } = wanted;
    if ([choice.provider, ...Object.values(address)].some(isPending)) {
      return { note: "not looked for: what it is named after is gone" };
    }
    const account = await accountOf(context, choice);
    const found = await resourcesOf(account, kind).find(address);
    if (!found) {
      if (!(await hasLeftKey(context, account, wanted))) return { note: "gone already" };
      return { note: "only its key is left", run: () => enrollingOf(context).dismiss(address.name, originOf(account)) };
    }
    results.set(node.state.tag, toDict({ result: null, outputs: outputsOf(found) }));
    if (!isOurs(account, found)) return { note: "kept: this master did not make it" };
    if (kind === "disk" && !deleteDisks && labels?.[DISPOSABLE_LABEL] !== "true") {
      return { note: "kept: it holds data. 'delete_with_instance: True' or --delete-disks lets it go" };
    }
    const [said, told] = [spec, found.spec].map((one) => (one as Specs["instance"]).delete_disk);
    const deleteDisk = deleteDisks || (said ?? told ?? false);
    const note = kind === "instance" ? `its boot disk is ${deleteDisk ? "deleted too" : "kept"}` : undefined;
    return { note, run: () => remove(context, account, kind, found, deleteDisk) };
  }

  const removals: Removal[] = [];
  for (const node of order.filter(({ resource }) => resource)) {
    const wanted = await wantedBy(node, context, results);
    if (wanted) removals.unshift({ kind: wanted.kind, title: titleOf(wanted), ...(await removalOf(node, wanted)) });
  }
  return KINDS.flatMap((kind) => removals.filter((removal) => removal.kind === kind));
}

/** Those of one kind go side by side. After a failure, what they stand on is left. True if all went. */
export async function destroy(
  removals: readonly Removal[],
  tell: (removal: Removal, fault?: string) => void,
): Promise<boolean> {
  const attempt = async (removal: Removal): Promise<boolean> => {
    const fault = await removal.run?.().then(() => undefined, messageOf);
    tell(removal, fault);
    return fault === undefined;
  };
  for (const kind of KINDS) {
    const outcomes = await Promise.all(removals.filter((one) => one.kind === kind && one.run).map(attempt));
    if (outcomes.includes(false)) return false;
  }
  return true;
}
