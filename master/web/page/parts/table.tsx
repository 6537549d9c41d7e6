import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

export interface Column<Row> {
  readonly title: string;
  /** In pixels. The columns that have none share what is left. */
  readonly width?: number;
  /** `wide-only` hides it on a phone, `roomy-only` on a tablet too, and `end` aligns it right. */
  readonly class?: string;
  cell(row: Row): ComponentChildren;
}

interface Props<Row> {
  readonly label: string;
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  keyOf(row: Row): string;
  /** Told the index of the first row that is drawn, when scrolling has come to rest. */
  onRest?(first: number): void;
}

const ROW_HEIGHT = 44;
/** Up to this many rows are all drawn, so that the browser's own search finds them. */
const MOST_DRAWN = 200;
/** The drawn rows change in steps of this many, with at least as many to spare on each side of the screen. */
const STRIDE = 10;
const REST_MS = 100;

export function Table<Row>({ label, columns, rows, keyOf, onRest }: Props<Row>) {
  const body = useRef<HTMLTableSectionElement>(null);
  const [top, setTop] = useState(0);
  const [screenful, setScreenful] = useState(0);
  const isLong = rows.length > MOST_DRAWN;
  useLayoutEffect(() => {
    if (!isLong) return;
    function measure(): void {
      const above = -(body.current?.getBoundingClientRect().top ?? 0) / ROW_HEIGHT;
      setTop(Math.max(0, Math.floor(above / STRIDE - 1) * STRIDE));
      setScreenful(Math.ceil(innerHeight / ROW_HEIGHT));
    }
    measure();
    const done = new AbortController();
    for (const type of ["scroll", "resize"]) addEventListener(type, measure, { passive: true, signal: done.signal });
    return () => done.abort();
  }, [isLong]);

  const first = isLong ? Math.min(top, rows.length) : 0;
  useEffect(() => {
    const timer = setTimeout(() => onRest?.(first), REST_MS);
    return () => clearTimeout(timer);
  }, [first]);
  const drawn = isLong ? rows.slice(first, first + screenful + 3 * STRIDE) : rows;
  const gap = (key: string, count: number) =>
    count > 0 && <tr key={key} style={{ height: `${count * ROW_HEIGHT}px` }} />;
  return (
    <table class="table" aria-label={label} aria-rowcount={rows.length + 1}>
      <thead>
        <tr aria-rowindex={1}>
          {columns.map(({ title, width, class: classes }) => (
            <th key={title} scope="col" class={classes} style={{ width: width && `${width}px` }}>
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody ref={body}>
        {gap("above", first)}
        {drawn.map((row, i) => (
          <tr key={keyOf(row)} class="row" aria-rowindex={first + i + 2}>
            {columns.map(({ title, class: classes, cell }) => (
              <td key={title} class={classes}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
        {gap("below", rows.length - first - drawn.length)}
      </tbody>
    </table>
  );
}

/** A row's own link. `j` and `k` move between these. */
export const RowLink = ({ href, children }: { href: string; children: ComponentChildren }) => (
  <a class="row-link" href={href} data-stop>
    {children}
  </a>
);
