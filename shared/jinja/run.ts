// The state of one render: its limits, its templates, and where it is.

import { posix } from "node:path";
import { describePlace, messageOf, type Place, UserError } from "../errors.ts";
import { limits } from "../limits.ts";
import { didYouMean } from "../values/nearest.ts";
import type { Value } from "../values/value.ts";
import { named } from "./access.ts";
import { FILTERS } from "./builtins/filters.ts";
import { GLOBALS } from "./builtins/globals.ts";
import { TESTS } from "./builtins/tests.ts";
import { templateOf } from "./compile/compile.ts";
import { Module, type Run, type Template, type Variables } from "./frame.ts";
import { checkMemory, counted } from "./memory.ts";
import { asText, type Builtin } from "./native.ts";
import { dataOf, type Item, type Kwargs, textOf, Undefined } from "./objects.ts";
import type { Output } from "./output.ts";
import { adopt, type Maybe, type Steps, wait } from "./pending.ts";
import type { TemplateRequest } from "./request.ts";
import { DEFAULT_SETTINGS, withOptions } from "./syntax/settings.ts";

/** The clock is read once in so many steps. */
const STEPS_PER_LOOK = 64;
const MS_PER_LOOK = 10;
/** How many links of the way to an error are quoted. */
const MAX_LINKS = 10;

type Kind = "filter" | "test";

export class Render implements Run {
  at: Place;
  captured?: Output;
  globals: Variables;
  readonly modules = new Map<Template, Module>();
  readonly #templates = new Map<string, Template | undefined>();
  readonly #way: { how: string; from: Place }[] = [];
  #steps = 0;
  #nextLook = 0;
  #began?: NodeJS.CpuUsage;

  constructor(readonly request: TemplateRequest) {
    this.at = { file: request.file };
    const globals = new Map<Item, Item>(GLOBALS);
    request.variables?.forEach((item, name) => {
      globals.set(name, item);
    });
    this.globals = globals;
  }

  step(): void {
    const { maxSteps = limits.max_template_steps } = this.request;
    if (++this.#steps > maxSteps)
      throw new UserError(`The template was stopped after ${maxSteps} loop turns and calls (max_template_steps).`);
    if (this.#steps % STEPS_PER_LOOK === 0) this.#checkCost();
  }

  /** Steps differ in cost, so their number does not bound the time. Waiting for a call takes no processor time. */
  #checkCost(): void {
    // Asking for it is a system call.
    if (performance.now() < this.#nextLook) return;
    this.#nextLook = performance.now() + MS_PER_LOOK;
    if (this.#began) checkMemory();
    this.#began ??= process.cpuUsage();
    const { user, system } = process.cpuUsage(this.#began);
    if (user + system <= limits.max_template_seconds * 1e6) return;
    throw new UserError(
      `The template was stopped after ${limits.max_template_seconds} s of work (max_template_seconds).`,
    );
  }

  enter(how: string): void {
    this.step();
    if (this.#way.length >= limits.max_template_depth) {
      throw new UserError(
        `Macros, includes and imports are nested ${limits.max_template_depth} deep (max_template_depth). Does one use itself without end?`,
      );
    }
    this.#way.push({ how, from: this.at });
  }

  leave(): void {
    this.at = this.#way.pop()?.from ?? this.at;
  }

  missing(why: () => string): Undefined {
    return new Undefined(why, !this.request.allowUndefined);
  }

  profile(label: string, seconds: number): void {
    this.request.profile?.(label, seconds);
  }

  #lookUp(kind: Kind, name: string): Builtin | undefined {
    if (kind === "test") return TESTS.get(name);
    const { filters } = this.request;
    return filters && Object.hasOwn(filters, name) ? filters[name] : FILTERS.get(name);
  }

  #unknown(kind: Kind, name: string, place?: Place): never {
    const known = kind === "test" ? TESTS.keys() : [...FILTERS.keys(), ...Object.keys(this.request.filters ?? {})];
    const guess = didYouMean(name, known);
    throw new UserError(`There is no ${kind} '${name}'.${guess}`, place);
  }

  knows(kind: Kind, name: string): boolean {
    return this.#lookUp(kind, name) !== undefined;
  }

  apply(kind: Kind, name: string, args: Item[], kwargs: Kwargs): Maybe<Item> {
    try {
      return adopt(counted((this.#lookUp(kind, name) ?? this.#unknown(kind, name))(args, kwargs, this)));
    } catch (error) {
      throw named(name, error);
    }
  }

  parse(format: "yaml" | "json", source: Item): Value {
    const { at, captured, request } = this;
    if (!request.parsers) throw new UserError(`This template cannot load ${format}.`);
    const text = source instanceof Uint8Array ? Buffer.from(source).toString() : asText(dataOf(source));
    const out = source instanceof Module ? source.out : captured?.text === text ? captured : undefined;
    return request.parsers[format](text, (line) => out?.origin(line) ?? at);
  }

  prepare(source: string, file: string): Template {
    const template = templateOf(source, file, withOptions(DEFAULT_SETTINGS, this.request.options));
    for (const { kind, name, place } of template.needs) if (!this.knows(kind, name)) this.#unknown(kind, name, place);
    return template;
  }

  *find(names: readonly string[]): Steps<Template | undefined> {
    for (const name of names) {
      // Salt starts `./` from `tpldir`, which follows the latest template that was loaded by its full name. Trees lean
      // on that, so it comes first; the folder of the file at hand, which Salt documents, comes second.
      const folders = /^\.\.?\//.test(name)
        ? [textOf(this.globals.get("tpldir") ?? "."), posix.dirname(this.at.file)]
        : [undefined];
      for (const folder of folders) {
        const template = yield* this.#load(name, folder);
        if (template) return template;
      }
    }
    return undefined;
  }

  *#load(name: string, folder: string | undefined): Steps<Template | undefined> {
    const path = posix.join(folder ?? ".", name);
    if (path.split("/")[0] === "..") return undefined;
    if (this.#templates.has(path)) return this.#templates.get(path);
    const source = yield* wait(adopt(this.request.load?.(path)));
    const template = source === undefined ? undefined : this.prepare(source, path);
    this.#templates.set(path, template);
    if (template) {
      const tpldir = folder ?? posix.dirname(path);
      const tpldot = folder === undefined && tpldir === "." ? "" : tpldir.replaceAll("/", ".");
      this.globals = new Map(this.globals).set("tplfile", name).set("tpldir", tpldir).set("tpldot", tpldot);
    }
    return template;
  }

  /** Gives a user's error its place, and the way that led there. Faults of ours pass as they are. */
  explain(error: unknown): unknown {
    const isSystemError = error instanceof Error && "syscall" in error;
    if (!(error instanceof UserError || error instanceof RangeError || isSystemError)) return error;
    let reason = error instanceof UserError ? error.reason : messageOf(error);
    if (error instanceof RangeError) reason = `Something here is too large, or nested too deeply (${reason}).`;
    const place = (error instanceof UserError && error.place) || this.at;
    const links = this.#way.map(({ how, from }) => `\n  ${how} from ${describePlace(from)}`).reverse();
    if (place.file !== this.at.file) links.unshift(`\n  reached from ${describePlace(this.at)}`);
    return new UserError(reason + [...new Set(links)].slice(0, MAX_LINKS).join(""), place);
  }
}
