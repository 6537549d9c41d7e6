// What the x509 states share: a file that is made anew only for a reason.
import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, optional } from "../../../shared/functions/args.ts";
import { change, type Plan, type Report, type StateContext, unchanged } from "../../../shared/functions/state.ts";
import { readIfThere } from "../../../shared/host/atomic.ts";
import { type Data, toDict } from "../../../shared/values/value.ts";
import { absolutePath, statOf } from "../file/paths.ts";
import { placeArguments, planFile } from "../file/place.ts";
import { isV2 } from "./arguments.ts";

const { show_changes: _neverShown, ...placement } = placeArguments;

export const fileArguments = {
  name: absolutePath("The file."),
  ...placement,
  create: optional(flag("Make the file if it is not there."), true),
  replace: optional(flag("With False, a file that is there keeps its content, even when it expires."), true),
};

type File = Bound<typeof fileArguments>;

/** Why the content must change, as x509_v2's `changes`. */
export type Reasons = Record<string, Data>;

export const only = <T>(condition: unknown, value: T): T | undefined => (condition ? value : undefined);

export interface Managed {
  /** Such as "certificate". */
  readonly what: string;
  /** The key under which the older module reports a change of owner or mode. */
  readonly olderFileKey?: string;
  /** Is given what the file holds, unless it is absent or empty. */
  inspect(held: Buffer | undefined): Promise<Inspection>;
  /** The `changes` of Salt's older module. There is no new content in a dry run. */
  olderChanges(held: Buffer | undefined, made: Buffer | undefined, reasons: string): Data;
}

export interface Inspection {
  readonly reasons: Reasons;
  make(): Buffer | Promise<Buffer>;
}

function heldBy({ name }: File): Buffer | undefined {
  if (statOf(name)?.isFile() === false) throw new UserError(`${name} is there, and is not a file.`);
  const held = readIfThere(name);
  return held?.length ? held : undefined;
}

export async function planManaged(file: File, context: StateContext, managed: Managed): Promise<Plan> {
  const { name } = file;
  const held = heldBy(file);
  if (!file.create && !statOf(name)) return unchanged(`${name} is not there, and create is False`);
  if (held && !file.replace) return planFile(name, undefined, file, context);
  const { reasons, make } = await managed.inspect(held);
  const changes = toDict(held ? reasons : { created: name });
  // These files may hold a key, so they never get a diff.
  const place = (content?: Buffer): Promise<Plan> => planFile(name, content, { ...file, show_changes: false }, context);
  if (!changes.size) {
    const plan = await place(held);
    const key = plan.kind === "change" && !isV2(context) && managed.olderFileKey;
    return key ? { ...plan, changes: { [key]: plan.changes } } : plan;
  }
  const why = held ? `These differ: ${[...changes.keys()].join(", ")}` : `${name} is not there`;
  const report = (made?: Buffer): Data => (isV2(context) ? changes : managed.olderChanges(held, made, why));
  return change(
    report(),
    async (applying): Promise<Report> => {
      const made = await make();
      const plan = await place(made);
      if (plan.kind === "failed") return { result: false, changes: {}, comment: plan.comment };
      if (plan.kind === "change") await plan.apply(applying);
      return { changes: report(made), comment: `The ${managed.what} was written. ${why}` };
    },
    `The ${managed.what} would be written. ${why}`,
  );
}

/** For a file whose inputs an earlier state may still make: only the apply insists on them. */
export const UNKNOWN_INPUTS: Reasons = { inputs: "not there yet" };
