// Whatever minions send. It only ever becomes text nodes.
import { type ComponentChildren, Fragment } from "preact";
import { useState } from "preact/hooks";
import { number } from "./format.ts";
import { Icon } from "./icon.tsx";

const FIRST_FEW = 100;
const FEW_WORDS = 16;

/** The start of a list that may be very long, and a button for more. */
export function Some<Item>({ of, children }: { of: readonly Item[]; children(items: Item[]): ComponentChildren }) {
  const [most, setMost] = useState(FIRST_FEW);
  return (
    <>
      {children(of.slice(0, most))}
      {of.length > most && (
        <div class="more">
          <button type="button" class="button" onClick={() => setMost(most * 5)}>
            Show more ({number(of.length - most)} left)
          </button>
        </div>
      )}
    </>
  );
}

const isNested = (value: unknown): value is object =>
  typeof value === "object" && value !== null && Object.keys(value).length > 0;

const isFlat = (value: unknown): boolean => !isNested(value) || (Array.isArray(value) && !value.some(isNested));

const isWord = (value: unknown): boolean =>
  typeof value === "number" || (typeof value === "string" && /^[^\s,]{1,24}$/.test(value));

function Words({ of }: { of: readonly unknown[] }) {
  const [isWhole, setWhole] = useState(of.length <= FEW_WORDS);
  if (isWhole) return <pre>[{of.join(", ")}]</pre>;
  return (
    <pre>
      [{of.slice(0, FEW_WORDS / 2).join(", ")},{" "}
      <button type="button" class="link" onClick={() => setWhole(true)}>
        and {number(of.length - FEW_WORDS / 2)} more
      </button>
      ]
    </pre>
  );
}

export function Tree({ value }: { value: unknown }) {
  if (Array.isArray(value) && value.every(isWord)) return <Words of={value} />;
  if (!isNested(value)) return <pre>{(typeof value === "string" && value) || JSON.stringify(value)}</pre>;
  return (
    <Some of={Object.entries(value)}>
      {(entries) =>
        Array.isArray(value) ? (
          <ul class="items">
            {entries.map(([key, item]) => (
              <li key={key}>
                <Tree value={item} />
              </li>
            ))}
          </ul>
        ) : (
          <dl class="tree">
            {entries.map(([key, item]) => (
              <Fragment key={key}>
                <dt class={isFlat(item) ? undefined : "whole"}>{key}</dt>
                <dd class={isFlat(item) ? undefined : "whole"}>
                  <Tree value={item} />
                </dd>
              </Fragment>
            ))}
          </dl>
        )
      }
    </Some>
  );
}

const DIFF_TONES: Record<string, string> = { "+": "good", "-": "bad", "@": "quiet", "\\": "quiet" };

export function Diff({ text }: { text: string }) {
  const lines = text
    .replace(/^--- .*\n\+\+\+ .*\n/, "")
    .replace(/\n$/, "")
    .split("\n");
  return (
    <Some of={lines}>
      {(some) => (
        <pre class="diff">
          {some.map((line, i) => (
            <span key={i} class={DIFF_TONES[line.charAt(0)]}>
              {line}
            </span>
          ))}
        </pre>
      )}
    </Some>
  );
}

/** A line that opens. What is inside is drawn only then. */
export function Fold({
  head,
  open = false,
  children,
}: {
  head: ComponentChildren;
  open?: boolean;
  children: ComponentChildren;
}) {
  const [chosen, choose] = useState<boolean>();
  const isOpen = chosen ?? open;
  return (
    <details
      class="fold"
      open={isOpen}
      onToggle={({ currentTarget }) => currentTarget.open !== isOpen && choose(currentTarget.open)}
    >
      <summary data-stop>
        <Icon name="chevron" />
        {head}
      </summary>
      {isOpen && <div class="fold-body stack">{children}</div>}
    </details>
  );
}
