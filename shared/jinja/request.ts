import type { Place } from "../errors.ts";
import type { Dict, Value } from "../values/value.ts";
import type { FilterTable } from "./filter.ts";
import type { Item } from "./objects.ts";

/** The template line that a line of output came from. */
export type Origin = (line: number) => Place;

export interface TemplateRequest {
  /** Its path below the roots, or any name for it in messages. */
  readonly file: string;
  /** Seen by imported templates too. `tpldir` is where `./` names start. Host objects extend `TemplateObject`. */
  readonly variables?: ReadonlyMap<Value, Item>;
  /** The mapping in `jinja_env` or `jinja_sls_env`. A `#jinja2:` line goes over it. */
  readonly options?: Dict;
  /** Salt's `allow_undefined`. */
  readonly allowUndefined?: boolean;
  /** The text of a template by its path below the roots, or undefined if there is none. */
  readonly load?: (path: string) => Promise<string | undefined> | string | undefined;
  /** Over Jinja's own. */
  readonly filters?: FilterTable;
  /** Behind the `load_*` and `import_*` tags and the `load_*` filters. */
  readonly parsers?: Readonly<Record<"yaml" | "json", (text: string, origin: Origin) => Value>>;
  /** Told how long each `profile` block took. */
  readonly profile?: (label: string, seconds: number) => void;
  /** The most turns of loops and calls that it may take. */
  readonly maxSteps?: number;
}
