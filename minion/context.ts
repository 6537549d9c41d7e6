// Puts a context together. Whatever is not given is this machine's own, as a masterless minion has it.

import type { Config } from "../shared/config/config.ts";
import { loggerFor } from "../shared/config/logging.ts";
import { customCatalogue } from "../shared/custom/catalogue.ts";
import { findSources } from "../shared/custom/sources.ts";
import type { FileClient } from "../shared/files/client.ts";
import type { Context, PillarRequest, PillarSource, WritingContext } from "../shared/functions/context.ts";
import type { FunctionDefinition } from "../shared/functions/function.ts";
import { Catalogue } from "../shared/functions/registry.ts";
import type { StateDefinition } from "../shared/functions/state.ts";
import { exec } from "../shared/host/exec.ts";
import { str } from "../shared/values/repr.ts";
import type { Dict } from "../shared/values/value.ts";
import { customGrains } from "./grains/custom.ts";
import { coreGrains, loadGrains, reloadGrains, withStaticGrains } from "./grains/load.ts";
import { RunningJob } from "./job.ts";
import * as modules from "./modules.generated.ts";
import { type Catalogues, proxyCatalogues } from "./proxy/catalogues.ts";

/** The built-in ones. A context has the tree's own over them. */
export const functions = new Catalogue<FunctionDefinition>("function", modules.functions);
export const states = new Catalogue<StateDefinition>("state", modules.states);

let ofProxies: Catalogues | undefined;

/** A proxy has none of those that act on this machine. */
export function builtInsOf({ isProxy }: Config): Catalogues {
  if (!isProxy) return { functions, states };
  ofProxies ??= proxyCatalogues({ functions, states });
  return ofProxies;
}

export interface ContextParts extends Partial<WritingContext> {
  readonly config: Config;
  /** What a tree's own states are laid over. By default, the minion's. */
  readonly builtInStates?: Catalogue<StateDefinition>;
}

/** A file client that is loaded when it is first used. */
export function lazyFiles(load: () => Promise<FileClient>): FileClient {
  let loading: Promise<FileClient> | undefined;
  const client = (): Promise<FileClient> => (loading ??= load());
  return {
    environments: async () => (await client()).environments(),
    list: async (saltenv, folder) => (await client()).list(saltenv, folder),
    stat: async (path, saltenv) => (await client()).stat(path, saltenv),
    read: async (path, saltenv) => (await client()).read(path, saltenv),
    cache: async (path, saltenv) => (await client()).cache(path, saltenv),
  };
}

/** Pillar that is compiled on this machine, when it is first asked for. */
function localPillar(context: () => Context): PillarSource {
  let inForce: Promise<Dict> | undefined;
  const compile = async (request?: PillarRequest): Promise<Dict> =>
    (await import("../shared/pillar/compile.ts")).compilePillar(context(), request);
  return { compile, current: () => (inForce ??= compile()), refresh: () => (inForce = compile()) };
}

/** Contexts share their map of grains, so a refresh refills it. */
export function refill(grains: Dict, fresh: Dict): void {
  grains.clear();
  for (const [name, value] of fresh) grains.set(name, value);
}

/** All grains, read anew. The custom ones run in this process. */
export async function freshGrains(context: WritingContext): Promise<Dict> {
  const core = coreGrains(context.config);
  return reloadGrains(context.config, core, await customGrains(context, core));
}

/** The custom grains, before there is a context. They run in this process. */
export async function collectCustomGrains(parts: ContextParts, core: Dict): Promise<Dict> {
  if (!findSources(parts.config, "grains").length) return new Map();
  return customGrains(createContext({ ...parts, grains: withStaticGrains(parts.config, core) }), core);
}

/** All grains, before there is a context. */
export const firstGrains = async (parts: ContextParts, core = coreGrains(parts.config)): Promise<Dict> =>
  withStaticGrains(parts.config, core, await collectCustomGrains(parts, core));

export function createContext(parts: ContextParts): WritingContext {
  const { config, log = loggerFor(config), job = new RunningJob(), grains = loadGrains(config) } = parts;
  const context: WritingContext = {
    ...parts,
    log,
    job,
    grains,
    functions:
      parts.functions ?? customCatalogue("modules", { config, log }, () => context, builtInsOf(config).functions),
    states:
      parts.states ??
      customCatalogue("states", { config, log }, () => context, parts.builtInStates ?? builtInsOf(config).states),
    memo: parts.memo ?? new Map(),
    python: () => import("../shared/python/entry.ts"),
    saltenv: parts.saltenv ?? str(config.written.get("saltenv") ?? config.written.get("environment") ?? "base"),
    pillar: parts.pillar ?? localPillar(() => context),
    files: parts.files ?? lazyFiles(async () => (await import("../shared/files/roots.ts")).rootsClient(config, log)),
    exec: parts.exec ?? ((argv, options) => exec(argv, { ...options, signal: options?.signal ?? job.signal })),
    refreshGrains: parts.refreshGrains ?? (async () => refill(grains, await freshGrains(context))),
    fireEvent:
      parts.fireEvent ?? (async (tag) => log.debug(`Nothing listens for the event ${tag}: there is no master.`)),
  };
  return context;
}
