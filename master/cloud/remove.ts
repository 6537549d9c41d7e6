// Deleting one resource, with what goes with it.
import type { Context } from "../../shared/functions/context.ts";
import { change, failed, type Plan, unchanged } from "../../shared/functions/state.ts";
import { type Account, isOurs } from "./accounts.ts";
import { enrollingOf, originOf } from "./enrol.ts";
import { type Found, type Kind, MINION_LABEL } from "./provider.ts";
import { accountOf, DISPOSABLE_LABEL, type Located, resourcesOf, titleOf } from "./wanted.ts";

/** The attached disks that the user has said go with their instance. */
async function disposableDisks(account: Account, { address, spec }: Found<"instance">): Promise<Found<"disk">[]> {
  const disks = await Promise.all((spec.disks ?? []).map((name) => account.provider.disk.find({ ...address, name })));
  return disks.flatMap((disk) =>
    disk && isOurs(account, disk) && disk.labels[DISPOSABLE_LABEL] === "true" ? disk : [],
  );
}

/** `deleteDisk` is the user's latest word on an instance's boot disk, which wins over what the provider was told. */
export async function remove<K extends Kind>(
  context: Context,
  account: Account,
  kind: K,
  found: Found<K>,
  deleteDisk?: boolean,
): Promise<void> {
  if (kind !== "instance") return resourcesOf(account, kind).delete(found);
  const { instance: instances } = account.provider;
  // Asked first, so that where no key can be deleted the machine is not either.
  const enrolling = found.labels[MINION_LABEL] ? enrollingOf(context) : undefined;
  let instance = found as Found<"instance">;
  if (deleteDisk !== undefined && deleteDisk !== (instance.spec.delete_disk ?? false)) {
    instance = await instances.update(instance, { ...instance.spec, delete_disk: deleteDisk }, ["delete_disk"]);
  }
  await instances.delete(instance);
  await enrolling?.dismiss(found.address.name);
}

/** Whether an instance that is gone has left its key, as when its deletion was cut off. */
export const hasLeftKey = async (context: Context, account: Account, { kind, address }: Located): Promise<boolean> =>
  kind === "instance" && ((await context.fleet?.enrolling?.knows(address.name, originOf(account))) ?? false);

export interface Unwanted extends Located {
  /** The user's word that it is to go, though we did not make it. */
  readonly force?: boolean;
  readonly deleteDisk?: boolean;
}

function deletion(title: string, changes: Plan["changes"], work: () => Promise<unknown>): Plan {
  const apply = (): Promise<{ comment: string }> => work().then(() => ({ comment: `The ${title} was deleted.` }));
  return { ...change(changes, apply, `The ${title} would be deleted.`), extra: { action: "delete" } };
}

export async function planAbsent(context: Context, unwanted: Unwanted): Promise<Plan> {
  const { kind, address, choice, force, deleteDisk } = unwanted;
  const [account, title] = [await accountOf(context, choice), titleOf(unwanted)];
  const found = await resourcesOf(account, kind).find(address);
  if (!found) {
    if (!(await hasLeftKey(context, account, unwanted))) return unchanged(`There is no ${title}.`);
    const dismiss = (): Promise<boolean> => enrollingOf(context).dismiss(address.name, originOf(account));
    return deletion(`key of the ${title}`, { key: address.name }, dismiss);
  }
  if (!force && !isOurs(account, found)) {
    return failed(`The ${title} was not made by this master. To delete it all the same, give 'force: True'.`);
  }
  const instance = kind === "instance" ? (found as Found<"instance">) : undefined;
  const disks = instance ? await disposableDisks(account, instance) : [];
  const changes = {
    deleted: address.name,
    boot_disk: instance && ((deleteDisk ?? instance.spec.delete_disk) ? "deleted" : "kept"),
    disks: disks.length ? disks.map((disk) => disk.address.name) : undefined,
  };
  return deletion(title, changes, async () => {
    await remove(context, account, kind, found, deleteDisk);
    for (const disk of disks) await account.provider.disk.delete(disk);
  });
}
