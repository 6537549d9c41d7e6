// What a language must offer for a tree's own modules to be written in it. languages.ts lists the languages.
import type { UserError } from "../errors.ts";
import type { WritingContext } from "../functions/context.ts";
import type { FunctionDefinition } from "../functions/function.ts";
import type { StateDefinition } from "../functions/state.ts";

/** What each kind of module holds. All but states are functions, which are called as Salt calls them. */
export interface Definitions {
  readonly modules: FunctionDefinition;
  readonly states: StateDefinition;
  /** They run in a worker of the master, where the context has a `fleet`. */
  readonly runners: FunctionDefinition;
  /** Each is called with no arguments and gives a mapping. `context.grains` has the grains so far. */
  readonly grains: FunctionDefinition;
  /** `ext_pillar(minion_id, pillar, *args, **kwargs)` gives a mapping. */
  readonly pillar: FunctionDefinition;
  /** `beacon(config)` gives a list of events. `validate(config)`, if there is one, gives `[is_valid, why]`. */
  readonly beacons: FunctionDefinition;
  readonly utils: FunctionDefinition;
  readonly proxy: FunctionDefinition;
}

export type Kind = keyof Definitions;

export const KINDS: readonly Kind[] = ["modules", "states", "runners", "grains", "pillar", "beacons", "utils", "proxy"];

/** One module on this machine's disk. */
export interface Source<K extends Kind = Kind> {
  readonly kind: K;
  /** The file's name without its ending, or the name of the package's folder. */
  readonly name: string;
  /** Absolute. For a package, its `__init__.py` or `index.ts`. */
  readonly file: string;
  /** Where the modules of this kind are, and where `_utils` are, the first winning. Some may not exist. */
  readonly folders: readonly string[];
  readonly utils: readonly string[];
  /** Changes when any file in those folders does. What was loaded under another version must be loaded anew. */
  readonly version: string;
}

export type Loaded<Definition> =
  | {
      /** The name that it is called by: the source's, or the one that it chose. */
      readonly name: string;
      /** By their own names, without the module's. */
      readonly definitions: ReadonlyMap<string, Definition>;
    }
  | {
      readonly name: string;
      /** Why it has nothing to offer. */
      readonly problem: UserError;
      /** It chose so, as `__virtual__` may. Nothing is wrong. */
      readonly declined?: boolean;
    };

/**
 * Asked at most once in a job for each source, and never in a daemon, so keep what is costly by `source.version`.
 * What it throws becomes the module's `problem`. `context` is for loading only: each call brings its own.
 */
export type Load = <K extends Kind>(source: Source<K>, context: WritingContext) => Promise<Loaded<Definitions[K]>>;

export interface Language {
  /** The endings of its modules' files, with the dot. */
  readonly endings: readonly string[];
  /** The name, without its ending, of the file that makes a folder a module. */
  readonly packageFile: string;
  /**
   * The names that a module may choose, as far as its text shows; too many do no harm. A built-in module is overridden
   * only by a file that is named like it or claims it, so that calling one starts no interpreter.
   */
  claims(text: string): string[];
  loader(): Promise<Load>;
}
