// The changes to a minion's beacons, for its functions and states alike.

import { messageOf, UserError } from "../../../shared/errors.ts";
import { text } from "../../../shared/functions/args.ts";
import type { WritingContext } from "../../../shared/functions/context.ts";
import { dumpYaml } from "../../../shared/render/yaml/dump.ts";
import { isEnabled } from "../../../shared/schedule/words.ts";
import { unifiedDiff } from "../../../shared/values/diff.ts";
import { equal, toDict, type Value } from "../../../shared/values/value.ts";
import { openBeacon } from "../../beacons/open.ts";
import { itemsOf, mergedItems, readSettings } from "../../beacons/settings.ts";
import { type Editor, editOne } from "../../duties/edit.ts";

export const name = text("The beacon, or any name if its settings have a `beacon_module`.");

export const about = (beacon: string): string => `The beacon '${beacon}'`;

/** Adds or modifies. The editor throws if the beacon could not run. */
export async function setting(context: WritingContext, beacon: string, written: Value): Promise<Editor> {
  const check = async (): Promise<unknown> => openBeacon(readSettings(beacon, written), context);
  const fault = await check().then(() => undefined, messageOf);
  const what = about(beacon);
  return (table) => {
    if (fault) throw new UserError(`${what} cannot be used. ${fault}`);
    const [old, wanted] = [table.all.get(beacon), itemsOf(written)];
    if (old === undefined) return editOne(table, beacon, wanted, { what, done: "added" });
    if (equal(old, wanted) || equal(old, mergedItems(wanted))) return `${what} is as it should be.`;
    const diff = unifiedDiff(dumpYaml(old), dumpYaml(wanted));
    return { ...editOne(table, beacon, wanted, { what, done: "modified" }), changes: { diff } };
  };
}

export const ifConfigured =
  (beacon: string, editor: Editor): Editor =>
  (table) =>
    table.all.has(beacon) ? editor(table) : `${about(beacon)} is not configured.`;

export const removing = (beacon: string): Editor =>
  ifConfigured(beacon, (table) => editOne(table, beacon, null, { what: about(beacon), done: "removed" }));

export const enabling =
  (beacon: string, enabled: boolean): Editor =>
  (table) => {
    const [old, what, done] = [table.all.get(beacon), about(beacon), enabled ? "enabled" : "disabled"];
    if (old === undefined) throw new UserError(`${what} is not configured.`);
    if (isEnabled(mergedItems(old)) === enabled) return `${what} is already ${done}.`;
    const others = itemsOf(old).map((item) => new Map([...item].filter(([key]) => key !== "enabled")));
    return editOne(table, beacon, [...others.filter(({ size }) => size), toDict({ enabled })], { what, done });
  };
