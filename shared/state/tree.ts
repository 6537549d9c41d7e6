// Renders SLS files, and those that they include, into one high data.

import { type Place, UserError } from "../errors.ts";
import type { Context } from "../functions/context.ts";
import { checkIncludeDepth } from "../limits.ts";
import { renderSls } from "../render/pipeline.ts";
import { didYouMean } from "../values/nearest.ts";
import { str } from "../values/repr.ts";
import { type Dict, isDict, isList, truthy, typeName, type Value } from "../values/value.ts";
import { addDeclarations, complain, declarationsOf, emptyHigh, firstEntry, type High, keyOf } from "./high.ts";
import { absoluteSls, expandSls, findSls, listSls } from "./sls-names.ts";
import { stateOptions } from "./state.options.ts";

export interface SlsFile {
  /** Absent for a text that is no file. */
  readonly sls?: string;
  readonly saltenv: string;
  readonly path: string;
  readonly source: string | Uint8Array;
}

const FIRST_ORDER = 10000;

export class Tree {
  readonly high: High = emptyHigh();
  readonly #seen = new Set<string>();
  #order = FIRST_ORDER;
  #depth = 0;

  constructor(private readonly context: Context) {}

  /** Adds the files that a name or glob stands for, each once. `wantedAt` is the include that asks for them. */
  async add(pattern: string, saltenv: string, wantedAt?: Place): Promise<void> {
    const { files } = this.context;
    for (const sls of await expandSls(files, pattern, saltenv)) {
      if (this.#seen.has(`${saltenv}:${sls}`)) continue;
      this.#seen.add(`${saltenv}:${sls}`);
      const path = await findSls(files, sls, saltenv);
      const source = path === undefined ? undefined : await files.read(path, saltenv);
      if (path !== undefined && source) await this.addFile({ sls, saltenv, path, source });
      else complain(this.high, await this.#describeMissing(sls, saltenv), wantedAt);
    }
  }

  async addFile(file: SlsFile): Promise<void> {
    const { saltenv, path, sls = path } = file;
    const rendered = await renderSls({ ...this.context, saltenv }, file).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      this.high.errors.push(`Rendering SLS '${saltenv}:${sls}' failed: ${error.message}`);
    });
    if (!rendered || !truthy(rendered.data)) return;
    const { data, places } = rendered;
    const place = { file: path };
    if (!isDict(data)) {
      complain(this.high, `SLS '${sls}' must map IDs to states, but it renders to a ${typeName(data)}.`, place);
      return;
    }
    const bodies = addDeclarations(this.high, data, { sls: file.sls, saltenv, place, places });
    const includes = data.has("include") ? data.get("include") : [];
    if (isList(includes)) {
      for (const [index, item] of includes.entries())
        await this.#include(item, file, places.of(includes, index) ?? place);
    } else
      complain(this.high, `'include' in SLS '${sls}' must be a list of names.`, places.of(data, "include") ?? place);
    // A file's own states are numbered after all that it includes.
    if (stateOptions.read(this.context.config).state_auto_order) for (const body of bodies) this.#number(body);
  }

  async #include(item: Value, from: SlsFile, place: Place): Promise<void> {
    const { path, sls = path } = from;
    const [saltenv, written] = firstEntry(item) ?? [from.saltenv, item];
    if (written === null || isList(written) || isDict(written)) {
      complain(this.high, `SLS '${sls}' includes ${str(item)}, which is no name and no 'ENVIRONMENT: name'.`, place);
      return;
    }
    const name = absoluteSls(str(written), { sls, path });
    if (name === undefined) {
      complain(this.high, `The include '${str(written)}' in SLS '${sls}' climbs above the root.`, place);
      return;
    }
    checkIncludeDepth(++this.#depth, place);
    await this.add(name, str(saltenv), place);
    this.#depth--;
  }

  #number(body: Dict): void {
    for (const [, list] of declarationsOf(body)) {
      if (!list.some((item) => keyOf(item) === "order")) list.push(new Map([["order", this.#order++]]));
    }
  }

  async #describeMissing(sls: string, saltenv: string): Promise<string> {
    const { files } = this.context;
    const [names, environments] = [await listSls(files, saltenv), await files.environments()];
    const missing = `No matching sls found for '${sls}' in env '${saltenv}'`;
    if (names.length || environments.includes(saltenv)) return `${missing}.${didYouMean(sls, names)}`;
    return `${missing}: there is no such environment.${didYouMean(saltenv, environments)}`;
  }
}
