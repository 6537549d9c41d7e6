import type { Config } from "../config/config.ts";
import type { FileClient } from "../files/client.ts";
import { serveFolders } from "../files/folders.ts";
import { tableRoots } from "../files/roots.ts";
import { pillarOptions } from "./pillar.options.ts";

/** No minion names a path in the pillar roots, so their links may lead anywhere. */
export const pillarRootsClient = (config: Config): FileClient =>
  serveFolders([tableRoots(pillarOptions.read(config).pillar_roots, true)]);
