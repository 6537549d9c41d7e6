// The name that a machine goes by when its configuration gives none.
import path from "node:path";
import { readIfThere, replaceFile } from "../host/atomic.ts";
import { fullHostName } from "../host/names.ts";
import { decodeText } from "../host/text.ts";
import { type Config, ownFolder } from "./config.ts";
import { generalOptions } from "./core.options.ts";

const ownIdFile = (config: Config): string => path.join(ownFolder(config, "data"), "minion_id");

function idIn(file: string): string | undefined {
  const bytes = readIfThere(file);
  const id = bytes && decodeText(bytes, file).split("\n")[0]?.trim();
  return id && id !== "localhost" ? id : undefined;
}

function idFromHostName(config: Config): string {
  const { minion_id_lowercase: lower, minion_id_remove_domain: domain } = generalOptions.read(config);
  const name = lower ? fullHostName().toLowerCase() : fullHostName();
  if (domain === true) return name.replace(/\..*/, "");
  const isInDomain = domain && name.toLowerCase().endsWith(`.${domain.toLowerCase()}`);
  return isInDomain ? name.slice(0, -domain.length - 1) : name;
}

export function findId(config: Config): string {
  const { id, minion_id_caching } = generalOptions.read(config);
  if (id) return id;
  if (config.role === "master") return `${idFromHostName(config)}_master`;
  const kept = minion_id_caching ? (idIn(path.join(config.directory, "minion_id")) ?? idIn(ownIdFile(config))) : "";
  return kept || idFromHostName(config);
}

/** Keeps an id that came from the host name, so that renaming the host does not make it a stranger to its master. */
export function keepId(config: Config): void {
  const { id, minion_id_caching } = generalOptions.read(config);
  if (id || !minion_id_caching || idIn(ownIdFile(config)) === config.id) return;
  replaceFile(ownIdFile(config), `${config.id}\n`, { makeFolders: true });
}
