import { UnknownFunctionError } from "../errors.ts";
import { didYouMean, nearest } from "../values/nearest.ts";

/** Module name to the loaders of its files. packaging/module-index.ts writes one for each kind of module. */
export type ModuleIndex = Readonly<Record<string, readonly (() => Promise<object>)[]>>;

const isDefinition = (value: unknown): boolean =>
  typeof value === "object" && value !== null && "summary" in value && "args" in value;

/** Definitions by their `module.name`. A module is loaded when it is first asked for. */
export class Catalogue<Definition> {
  readonly #loading = new Map<string, Promise<Map<string, Definition>>>();
  readonly #loaded = new Map<string, Definition>();

  constructor(
    /** What its entries are called in messages: "function", "state", "runner". */
    readonly noun: string,
    private readonly index: ModuleIndex,
  ) {}

  get modules(): string[] {
    return Object.keys(this.index).sort();
  }

  hasModule(name: string): boolean {
    return Object.hasOwn(this.index, name);
  }

  /** Loads the modules whose names are known only then, so that `modules` is exact. Built-in ones need none. */
  async settle(): Promise<void> {}

  get isSettled(): boolean {
    return true;
  }

  /** Forgets the custom modules that it has loaded, and so takes in what a sync has changed. */
  rescan(): void {}

  /** Why the module that should have `name` has nothing, if it was tried. */
  whyMissing(_name: string): string | undefined {
    return undefined;
  }

  /** A module's definitions by their full names; none if there is no such module. */
  async module(name: string): Promise<Map<string, Definition>> {
    if (!Object.hasOwn(this.index, name)) return new Map();
    const loading = this.#loading.get(name) ?? this.#load(name);
    this.#loading.set(name, loading);
    return loading;
  }

  async #load(module: string): Promise<Map<string, Definition>> {
    const files = await Promise.all((this.index[module] ?? []).map((load) => load()));
    const found = new Map<string, Definition>();
    for (const [name, definition] of files.flatMap((file) => Object.entries(file))) {
      if (!isDefinition(definition)) continue;
      found.set(`${module}.${name}`, definition);
      this.#loaded.set(`${module}.${name}`, definition);
    }
    return found;
  }

  /** A definition whose module is loaded already, with no wait. */
  peek(name: string): Definition | undefined {
    return this.#loaded.get(name);
  }

  async find(name: string): Promise<Definition | undefined> {
    return this.peek(name) ?? (await this.module(name.split(".")[0] ?? "")).get(name);
  }

  /** Like `find`, but a missing one is an error that names the nearest. */
  async get(name: string): Promise<Definition> {
    const found = await this.find(name);
    if (found) return found;
    const [written = ""] = name.split(".");
    const near = await this.module(nearest(written, this.modules) ?? "");
    throw new UnknownFunctionError(`The ${this.noun} '${name}' is not available.${didYouMean(name, near.keys())}`);
  }

  async all(): Promise<Map<string, Definition>> {
    const modules = await Promise.all(this.modules.map((name) => this.module(name)));
    return new Map(modules.flatMap((module) => [...module]).sort(([a], [b]) => (a < b ? -1 : 1)));
  }
}
