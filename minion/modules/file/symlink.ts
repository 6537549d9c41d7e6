import fs from "node:fs";
import path from "node:path";
import { change, failed, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { accountOf, groupName, userName } from "../../../shared/host/accounts.ts";
import { move, remove, replaceWithLink, statOf } from "./paths.ts";
import { driftFrom, ensureParent, isEmpty, ownerIds, type Permissions, setPermissions } from "./permissions.ts";

export interface WantedLink extends Permissions {
  readonly target: string;
  readonly force?: boolean;
  readonly atomic?: boolean;
  readonly backupname?: string;
  readonly makedirs?: boolean;
  readonly inherit_user_and_group?: boolean;
  readonly disallow_copy_and_unlink?: boolean;
}

/** A link belongs to the user who runs the minion unless told otherwise, and to its owner's group. */
function ownerOf(wanted: WantedLink, link: fs.Stats | undefined): Permissions {
  const inherited = wanted.inherit_user_and_group ? link : undefined;
  const user = wanted.user ?? String(inherited?.uid ?? process.getuid?.());
  const gid = inherited?.gid ?? accountOf(user)?.gid;
  return { user, group: wanted.group ?? gid?.toString() };
}

const named = (uid = 0, gid = 0): string => `${userName(uid) ?? uid}:${groupName(gid) ?? gid}`;
const tidy = (target: string): string => path.normalize(target).replace(/(?<=.)\/$/, "");

/** Where `backupname` puts what is in the way of `name`, or why it cannot. */
export function backupPlace(name: string, backupname: string, force: boolean | undefined): string | Plan {
  if (!path.isAbsolute(backupname) && backupname.includes("/"))
    return failed("backupname must be an absolute path, or a name alone.");
  const place = path.resolve(path.dirname(name), backupname);
  return statOf(place, false) && !force
    ? failed(`${name} is in the way, and so is its backup ${place}. Set force: True to replace the backup.`)
    : place;
}

export function planLink(name: string, wanted: WantedLink): Plan {
  const { target } = wanted;
  const stats = statOf(name, false);
  const link = stats?.isSymbolicLink() ? stats : undefined;
  const owner = ownerOf(wanted, link);
  if (link && tidy(fs.readlinkSync(name)) === tidy(target)) {
    if (isEmpty(driftFrom(owner)(link))) return unchanged(`The link ${name} leads to ${target}`);
    const own = (): Report => {
      setPermissions(name, owner, false);
      const { uid, gid } = ownerIds(owner);
      return { changes: { ownership: named(uid, gid) }, comment: `Set the owner of the link ${name}` };
    };
    return change({ ownership: named(link.uid, link.gid) }, own, `The owner of the link ${name} would be set`);
  }

  const inTheWay = stats && !link;
  const backup = inTheWay && wanted.backupname ? backupPlace(name, wanted.backupname, wanted.force) : undefined;
  if (typeof backup === "object") return backup;
  if (inTheWay && !backup && !wanted.force && !(wanted.atomic && !stats.isDirectory())) {
    return failed(`${name} is there, and is not a link. Set force: True to replace it, or backupname to move it.`);
  }
  const apply = (): Report => {
    ownerIds(owner);
    ensureParent(name, wanted.makedirs === true, { ...owner, mode: wanted.mode });
    if (backup) {
      remove(backup);
      move(name, backup, !wanted.disallow_copy_and_unlink);
    } else if (stats?.isDirectory()) remove(name);
    replaceWithLink(name, target);
    setPermissions(name, owner, false);
    return { changes: { new: name }, comment: `Linked ${name} to ${target}` };
  };
  const predicted = inTheWay ? {} : { [link ? "change" : "new"]: name };
  return change(predicted, apply, `${name} would be linked to ${target}`);
}
