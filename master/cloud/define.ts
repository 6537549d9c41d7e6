// Makes states of the functions that read a resource from its arguments.
import { type ArgTable, type Bound, flag, optional, text } from "../../shared/functions/args.ts";
import type { Signature } from "../../shared/functions/bind.ts";
import type { Context } from "../../shared/functions/context.ts";
import type { Documented } from "../../shared/functions/function.ts";
import type { Plan, Resource, StateDefinition } from "../../shared/functions/state.ts";
import { str } from "../../shared/values/repr.ts";
import { asList, type Dict } from "../../shared/values/value.ts";
import { planPresent } from "./present.ts";
import { type Kind, OUTPUTS } from "./provider.ts";
import { planAbsent, type Unwanted } from "./remove.ts";
import { accountOf, type Wanted } from "./wanted.ts";

export const PROVIDER = optional(text("The provider's name. It may be left out when only one fits."));
export const FORCE = optional(flag("Delete it even if this master did not make it."), false);

/** A state that `master cloud destroy` can undo. */
export interface ResourceState<Table extends ArgTable = ArgTable> extends StateDefinition<Table> {
  wanted(args: Bound<Table>): Wanted;
}

export const isResourceState = (definition: StateDefinition): definition is ResourceState => "wanted" in definition;

/** A firewall and an instance of one network each look for the other, so they are not made at the same time. */
function touches(kind: Kind, written: Dict): ReturnType<Resource["touches"]> {
  const [own, network] = [`${kind} ${str(written.get("name") ?? "")}`, str(written.get("network") ?? "default")];
  if (kind !== "firewall" && kind !== "instance") return { makes: [own], uses: [own] };
  const disks = [...asList(written.get("disks")), ...asList(written.get("disk_name"))]
    .flatMap((names) => str(names).split(","))
    .map((name) => `disk ${name.trim()}`);
  const other = kind === "firewall" ? "instance" : "firewall";
  return {
    makes: [own, `${kind}s of ${network}`],
    uses: [own, `network ${network}`, `${other}s of ${network}`, ...disks],
  };
}

/** Salt's provider files hold much that these states have no use for. That is said where it matters: at a creation. */
async function planDeclared(context: Context, wanted: Wanted): Promise<Plan> {
  const plan = await planPresent(context, wanted);
  const account = plan.extra?.action === "create" ? await accountOf(context, wanted.choice) : undefined;
  if (!account?.others.size) return plan;
  const unused = `These settings of the provider '${account.name}' have no effect here: ${[...account.others.keys()].map(str).join(", ")}.`;
  return { ...plan, warnings: [...(plan.warnings ?? []), unused] };
}

type Described<Table extends ArgTable> = Signature<Table> & Documented;

export const definePresent = <const Table extends ArgTable, K extends Kind>(
  kind: K,
  described: Described<Table>,
  wanted: (args: Bound<Table>) => Wanted<K>,
): ResourceState<Table> => ({
  ...described,
  notes: `${described.notes ?? ""} Its outputs are ${["id", "name", ...OUTPUTS[kind]].join(", ")}.`.trim(),
  idempotent: true,
  resource: { kind, outputs: ["id", "name", ...OUTPUTS[kind]], touches: (written) => touches(kind, written) },
  wanted,
  plan: (args, context) => planDeclared(context, wanted(args)),
});

/** Deletions run one at a time, in order: their arguments do not say what stands on what. */
export const defineAbsent = <const Table extends ArgTable>(
  described: Described<Table>,
  unwanted: (args: Bound<Table>) => Unwanted,
): StateDefinition<Table> => ({
  ...described,
  idempotent: true,
  plan: (args, context) => planAbsent(context, unwanted(args)),
});
