// A device's grains are kept in a file: any process of the proxy can read them at once, and they outlast an outage.
import path from "node:path";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { parseJson } from "../../shared/values/json.ts";
import { type Dict, isDict } from "../../shared/values/value.ts";
import { attempt, textOf } from "../grains/system.ts";

export const deviceGrainsFile = (config: Config): string => path.join(ownFolder(config, "data"), "device-grains.json");

/** Formulas branch on these, so a device that does not give them has Salt's word for "none of the usual". */
const PLACEHOLDERS = ["kernel", "kernelrelease", "os", "os_family", "osarch", "osfullname", "osrelease"];

/** `ofAgent` are those that describe the proxy itself, such as its id. A device cannot replace them. */
export function proxyGrains(config: Config, ofAgent: Dict): Dict {
  const kept = attempt(() => parseJson(textOf(deviceGrainsFile(config))));
  return new Map([...PLACEHOLDERS.map((name) => [name, "proxy"] as const), ...(isDict(kept) ? kept : []), ...ofAgent]);
}
