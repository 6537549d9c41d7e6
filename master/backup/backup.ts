// `master backup`.
import { UserError } from "../../shared/errors.ts";
import { keyFileIn, loadSealer } from "../store/key.ts";
import { type StorePlace, storeNameOf } from "../store/open.ts";
import type { Counts } from "./contents.ts";
import { writeBackup } from "./file.ts";
import { readKeys } from "./master-keys.ts";
import { withSnapshot } from "./snapshot.ts";

export function backUp(place: StorePlace, file: string): Promise<Counts> {
  return withSnapshot(place, async (snapshot) => {
    if (!snapshot) throw new UserError(`There is no store at ${storeNameOf(place)}. A master makes one as it starts.`);
    // A backup that cannot be opened must not pass for one.
    loadSealer(keyFileIn(place.keys), snapshot.canary);
    await writeBackup(file, snapshot, await readKeys(place.keys, snapshot));
    return snapshot.counts;
  });
}
