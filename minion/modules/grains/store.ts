// The `grains` file of the configuration folder.
import path from "node:path";
import { grainsFile, ownFolder } from "../../../shared/config/config.ts";
import { UserError } from "../../../shared/errors.ts";
import { perJob, type WritingContext } from "../../../shared/functions/context.ts";
import { readIfThere, replaceFile } from "../../../shared/host/atomic.ts";
import { decodeText } from "../../../shared/host/text.ts";
import { loadYaml } from "../../../shared/render/yaml/load.ts";
import { str } from "../../../shared/values/repr.ts";
import { clone, type Dict, equal, isDict, isList } from "../../../shared/values/value.ts";
import type { Edit } from "./edits.ts";

/** The grains in this job's state results. As in Salt, they follow later changes inside the same list or mapping. */
export const reportedGrains = perJob((): Dict[] => []);

function amendReports(context: WritingContext, values: Dict): void {
  for (const reported of reportedGrains(context)) {
    for (const [name, value] of values) {
      const old = reported.get(name);
      if ((isList(old) && isList(value)) || (isDict(old) && isDict(value))) reported.set(name, clone(value));
    }
  }
}

function readGrainsFile(file: string): Dict {
  const bytes = readIfThere(file);
  const stored = (bytes && loadYaml(decodeText(bytes, file), { file })) ?? new Map();
  if (!isDict(stored)) throw new UserError("The file must map grain names to values. It was left as it is.", { file });
  return clone(stored);
}

/**
 * Computes an edit and stores it, under a lock, from what the file holds now: another job may have written since this
 * one read its grains.
 */
export async function editGrains(
  context: WritingContext,
  compute: (grains: Dict) => Edit,
  refreshPillar = true,
): Promise<Edit> {
  const [{ withLock }, { dumpYaml }] = await Promise.all([
    import("../../../shared/host/lock.ts"),
    import("../../../shared/render/yaml/dump.ts"),
  ]);
  const file = grainsFile(context.config);
  const edit = await withLock(path.join(ownFolder(context.config, "data"), "grains.lock"), async () => {
    const stored = readGrainsFile(file);
    const made = compute(new Map([...context.grains, ...stored]));
    if (!made.values) return made;
    for (const [name, value] of made.values) {
      if (value === null && made.destructive) stored.delete(name);
      else stored.set(name, value);
    }
    replaceFile(file, dumpYaml(stored), { sync: true, makeFolders: true });
    // Within the lock, so that the master's cache sees the changes in the order of the file.
    await context.refreshGrains();
    return made;
  });
  for (const [name, value] of edit.values ?? []) {
    if (equal(context.grains.get(name) ?? null, value)) continue;
    context.log.warning(`The grain '${str(name)}' was written to ${file}, but another source of grains overrides it.`);
  }
  if (edit.values && edit.amends) amendReports(context, edit.values);
  if (edit.values && refreshPillar) await context.pillar.refresh();
  return edit;
}
