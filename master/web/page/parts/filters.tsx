// Controls that each stand for one part of the address's query.
import { useEffect, useRef, useState } from "preact/hooks";
import { here, replace, varied } from "../shell/address.ts";
import { capitalised, number } from "./format.ts";
import { Icon } from "./icon.tsx";

const TYPING_MS = 250;

interface SearchProps {
  readonly name: string;
  readonly label: string;
  readonly hint?: string;
  readonly invalid?: boolean;
  /** A page's second field: it is narrow, and has no shortcut. */
  readonly minor?: boolean;
}

export function Search({ name, label, hint = label, invalid, minor }: SearchProps) {
  const applied = here().query[name] ?? "";
  const [text, setText] = useState(applied);
  const input = useRef<HTMLInputElement>(null);
  const apply = (): void => replace(varied({ [name]: text.trim(), cursor: undefined }));
  useEffect(() => {
    if (document.activeElement !== input.current) setText(applied);
  }, [applied]);
  useEffect(() => {
    if (text.trim() === applied) return;
    const timer = setTimeout(apply, TYPING_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return (
    <div class={minor ? "search minor" : "search"}>
      <Icon name={minor ? "plus" : "search"} />
      <input
        ref={input}
        class="input"
        type="search"
        aria-label={label}
        aria-invalid={invalid}
        placeholder={hint}
        autocapitalize="off"
        spellcheck={false}
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
        onKeyDown={({ key }) => key === "Enter" && apply()}
      />
      {!minor && <kbd class="wide-only">/</kbd>}
    </div>
  );
}

interface ChoicesProps<Value extends string> {
  readonly name: string;
  readonly values: readonly Value[];
  readonly chosen: Value;
  readonly counts?: Readonly<Partial<Record<Value, number>>>;
}

/** The first value is the one that the address leaves out. */
export function Choices<Value extends string>({ name, values, chosen, counts }: ChoicesProps<Value>) {
  return (
    <nav class="choices" aria-label={capitalised(name)}>
      {values.map((value, i) => (
        <a
          key={value}
          href={varied({ [name]: i ? value : undefined, cursor: undefined })}
          aria-current={value === chosen || undefined}
        >
          {capitalised(value)}
          {counts && <span class="muted figure">{number(counts[value] ?? 0)}</span>}
        </a>
      ))}
    </nav>
  );
}

/** The value that the address gives, if it is one of these, or else the first. */
export const choice = <Value extends string>(values: readonly [Value, ...Value[]], given?: string): Value =>
  values.find((value) => value === given) ?? values[0];
