// The functions that every template has.
import { ArgumentError, UserError } from "../../errors.ts";
import { markOrdered, type Value } from "../../values/value.ts";
import { fromKeys, updateFrom } from "../methods/collections.ts";
import { asWhole, native, table } from "../native.ts";
import { Callable, dataOf, type Item, type Mapping, reprOf, TemplateObject, textOf, view } from "../objects.ts";

/** The limit of Jinja's sandbox, which Salt renders in. */
const MAX_RANGE = 100_000;

export class Namespace extends TemplateObject {
  readonly type = "Namespace";

  constructor(override readonly fields: Mapping) {
    super();
  }

  override attribute(name: string): Item | undefined {
    return this.fields.get(name);
  }

  override data(): Value {
    return dataOf(this.fields);
  }

  override toString(): string {
    return `<Namespace ${reprOf(this.fields)}>`;
  }
}

class Cycler extends TemplateObject {
  readonly type = "Cycler";
  #position = 0;

  constructor(readonly choices: Item[]) {
    super();
    if (!choices.length) throw new ArgumentError("it needs at least one item.");
  }

  override attribute(name: string): Item | undefined {
    if (name === "current") return this.choices[this.#position % this.choices.length];
    if (name === "next") return new Callable(name, () => this.choices[this.#position++ % this.choices.length] ?? null);
    if (name !== "reset") return undefined;
    return new Callable(name, () => {
      this.#position = 0;
      return null;
    });
  }
}

class DictType extends Callable {
  constructor(name: string) {
    super(name, (args, kwargs) => updateFrom(name === "odict" ? markOrdered(new Map()) : new Map(), args, kwargs));
  }

  override attribute(name: string): Item | undefined {
    return name === "fromkeys" ? new Callable(name, native("iterable value?", fromKeys)) : undefined;
  }
}

function range(first: Item, second?: Item, third: Item = 1): Item {
  const [start, stop] = second === undefined ? [0, asWhole(first)] : [asWhole(first), asWhole(second)];
  const step = asWhole(third);
  if (step === 0) throw new ArgumentError("the step cannot be 0.");
  const length = Math.max(Math.ceil((stop - start) / step), 0);
  if (length > MAX_RANGE) throw new ArgumentError(`${length} items are too many. The limit is ${MAX_RANGE}.`);
  const made = view(
    "range",
    Array.from({ length }, (_, i) => start + i * step),
  );
  made.label = `range(${start}, ${stop}${step === 1 ? "" : `, ${step}`})`;
  return made;
}

function joiner(between: Item = ", "): Callable {
  let calls = 0;
  return new Callable("joiner", () => (calls++ ? between : ""));
}

function raise(message: Item): never {
  throw new UserError(textOf(message));
}

export const GLOBALS = table<Item>({
  range: new Callable("range", native("start stop? step?", range)),
  dict: new DictType("dict"),
  odict: new DictType("odict"),
  namespace: new Callable("namespace", (args, kwargs) => new Namespace(updateFrom(new Map(), args, kwargs))),
  cycler: new Callable("cycler", (args) => new Cycler(args)),
  joiner: new Callable("joiner", native("sep?", joiner)),
  raise: new Callable("raise", native("msg", raise)),
});
