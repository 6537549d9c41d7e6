// Devices and named pipes.
import type fs from "node:fs";
import { type Bound, integer, oneOf, optional } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { absolutePath } from "./paths.ts";
import { ensureParent, modeText, octalMode, ownerArguments, ownerIds, setPermissions } from "./permissions.ts";

export const nodeArguments = {
  name: absolutePath("The path."),
  ntype: oneOf(["c", "b", "p"], "A character device, a block device or a pipe."),
  major: optional(integer("The device's major number."), 0),
  minor: optional(integer("Its minor number."), 0),
  ...ownerArguments,
  mode: optional(octalMode("Its mode."), 0o600),
};

const KINDS = { c: "Character device", b: "Block device", p: "Fifo pipe" };

/** Linux keeps the low byte of the minor number below the major one, and its rest above. */
export const deviceNumbers = ({ rdev }: fs.Stats): [number, number] => [
  (rdev >>> 8) & 0xfff,
  (rdev & 0xff) | ((rdev >>> 12) & 0xfff00),
];

/** Gives the `changes`. */
export async function makeNode(node: Bound<typeof nodeArguments>, { exec }: Context): Promise<{ new: string }> {
  const { name, ntype, user, group } = node;
  ownerIds(node);
  ensureParent(name, true, { user, group });
  await exec(
    [
      "mknod",
      "-m",
      modeText(node.mode & 0o777),
      name,
      ntype,
      ...(ntype === "p" ? [] : [`${node.major}`, `${node.minor}`]),
    ],
    { check: true },
  );
  setPermissions(name, node);
  return { new: `${KINDS[ntype]} ${name} created.` };
}
