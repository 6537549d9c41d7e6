// Renders SLS files, and those that they include, into one high data.
//
// Templates always run. What they give is read only when its includes are not known from an earlier tree, or when the
// high data is asked for: a caller that finds the `outline` unchanged can keep what it made of that tree.

import { type Place, UserError } from "../errors.ts";
import type { Context } from "../functions/context.ts";
import { checkIncludeDepth } from "../limits.ts";
import { type Draft, draftSls, type Rendered } from "../render/pipeline.ts";
import { didYouMean } from "../values/nearest.ts";
import { str } from "../values/repr.ts";
import { isSame } from "../values/same.ts";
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

/** What is kept of a rendered file. */
interface Summary {
  readonly content: Draft["content"];
  readonly includes: readonly (readonly [item: Value, place: Place])[];
}

/** By environment and path. */
export type Summaries = ReadonlyMap<string, Summary>;

const FIRST_ORDER = 10000;

function summarise({ content }: Draft, { data, places }: Rendered, file: string): Summary {
  const written = isDict(data) ? data.get("include") : undefined;
  const items = isList(written) ? written : [];
  return { content, includes: items.map((item, index) => [item, places.of(items, index) ?? { file }]) };
}

/** Adds all but the includes of a file, and gives the bodies of its ids. */
function declare(high: High, { sls: named, saltenv, path }: SlsFile, { data, places }: Rendered): Dict[] {
  const [sls, place] = [named ?? path, { file: path }];
  if (!truthy(data)) return [];
  if (!isDict(data)) {
    complain(high, `SLS '${sls}' must map IDs to states, but it renders to a ${typeName(data)}.`, place);
    return [];
  }
  const bodies = addDeclarations(high, data, { sls: named, saltenv, place, places });
  if (data.has("include") && !isList(data.get("include")))
    complain(high, `'include' in SLS '${sls}' must be a list of names.`, places.of(data, "include") ?? place);
  return bodies;
}

export class Tree {
  readonly summaries = new Map<string, Summary>();
  /** Trees for which `isSame` holds of this have the same high data. */
  readonly outline: unknown[] = [];
  /** What makes the high data, in order. */
  readonly #edits: ((high: High) => void)[] = [];
  readonly #seen = new Set<string>();
  #order = FIRST_ORDER;
  #depth = 0;

  constructor(
    private readonly context: Context,
    private readonly earlier: Summaries = new Map(),
  ) {}

  /** It uses up the tree. */
  toHigh(): High {
    const high = emptyHigh();
    for (const edit of this.#edits.splice(0)) edit(high);
    return high;
  }

  /** Adds the files that a name or glob stands for, each once. `wantedAt` is the include that asks for them. */
  async add(pattern: string, saltenv: string, wantedAt?: Place): Promise<void> {
    const { files } = this.context;
    for (const sls of await expandSls(files, pattern, saltenv)) {
      if (this.#seen.has(`${saltenv}:${sls}`)) continue;
      this.#seen.add(`${saltenv}:${sls}`);
      const path = await findSls(files, sls, saltenv);
      const source = path === undefined ? undefined : await files.read(path, saltenv);
      if (path !== undefined && source) await this.addFile({ sls, saltenv, path, source });
      else this.#complain(await this.#describeMissing(sls, saltenv), wantedAt);
    }
  }

  async addFile(file: SlsFile): Promise<void> {
    const { saltenv, path, sls = path } = file;
    const read = await this.#read(file).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      this.#complain(`Rendering SLS '${saltenv}:${sls}' failed: ${error.message}`);
    });
    if (!read) return;
    const { summary, load } = read;
    const isNumbered = stateOptions.read(this.context.config).state_auto_order;
    this.outline.push([summary, file.sls, this.#depth, isNumbered]);
    let bodies: Dict[] = [];
    this.#edits.push((high) => {
      bodies = declare(high, file, load());
    });
    for (const [item, place] of summary.includes) await this.#include(item, file, place);
    // A file's own states are numbered after all that it includes.
    if (isNumbered) this.#edits.push(() => this.#number(bodies));
  }

  async #read(file: SlsFile): Promise<{ summary: Summary; load(): Rendered }> {
    const draft = await draftSls({ ...this.context, saltenv: file.saltenv }, file);
    const key = `${file.saltenv}:${file.path}`;
    const known = this.earlier.get(key);
    if (known && draft.content && isSame(known.content, draft.content)) {
      this.summaries.set(key, known);
      return { summary: known, load: draft.load };
    }
    const rendered = draft.load();
    const summary = summarise(draft, rendered, file.path);
    this.summaries.set(key, summary);
    return { summary, load: () => rendered };
  }

  #complain(reason: string, place?: Place): void {
    // Nothing is the same as a new object.
    this.outline.push({});
    this.#edits.push((high) => complain(high, reason, place));
  }

  async #include(item: Value, from: SlsFile, place: Place): Promise<void> {
    const { path, sls = path } = from;
    const [saltenv, written] = firstEntry(item) ?? [from.saltenv, item];
    if (written === null || isList(written) || isDict(written)) {
      this.#complain(`SLS '${sls}' includes ${str(item)}, which is no name and no 'ENVIRONMENT: name'.`, place);
      return;
    }
    const name = absoluteSls(str(written), { sls, path });
    if (name === undefined) {
      this.#complain(`The include '${str(written)}' in SLS '${sls}' climbs above the root.`, place);
      return;
    }
    checkIncludeDepth(++this.#depth, place);
    await this.add(name, str(saltenv), place);
    this.#depth--;
  }

  #number(bodies: readonly Dict[]): void {
    for (const [, list] of bodies.flatMap(declarationsOf)) {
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
