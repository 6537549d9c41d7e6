import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Config } from "../../shared/config/config.ts";
import { customOptions } from "../../shared/custom/custom.options.ts";
import { syncKinds } from "../../shared/custom/sync.ts";
import { rootsClient } from "../../shared/files/roots.ts";
import type { Logger } from "../../shared/host/log.ts";

const KINDS = ["modules", "states", "runners", "pillar", "utils"];

/**
 * A configuration that has the tree's custom modules as they are now, whatever was synced, and the way to remove their
 * copy. A tree is checked before it is put in force.
 */
export async function withTreesModules(
  { config, log }: { config: Config; log: Logger },
  saltenv = "base",
): Promise<[Config, remove: () => void]> {
  const files = rootsClient(config, log);
  const listings = await Promise.all(KINDS.map((kind) => files.list(saltenv, `_${kind}`)));
  if (listings.every((listing) => !listing.files.length)) return [config, () => {}];
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "saltern-"));
  const remove = (): void => fs.rmSync(folder, { recursive: true, force: true });
  const into = path.join(folder, "extmods");
  await syncKinds({ config, log, files }, KINDS, { environments: [saltenv], into }).catch((error) => {
    remove();
    throw error;
  });
  const written = new Map(config.written).set("module_dirs", [...customOptions.read(config).module_dirs, into]);
  return [{ ...config, written }, remove];
}
