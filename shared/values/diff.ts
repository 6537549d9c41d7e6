// Unified diffs with the hunks that Python's difflib chooses, which are the ones that Salt's users read and test for.
// It takes the longest run of equal lines first, where the usual libraries look for the shortest edit.

type Block = readonly [inOld: number, inNew: number, size: number];
type Span = readonly [oldFrom: number, oldTo: number, newFrom: number, newTo: number];

const CONTEXT = 3;

export const splitKeepingEnds = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** Where each line stands. In a long text, a line that is very common anchors nothing. */
function positionsIn(lines: readonly string[]): Map<string, number[]> {
  const positions = new Map<string, number[]>();
  for (const [i, line] of lines.entries()) if (!positions.get(line)?.push(i)) positions.set(line, [i]);
  const common = lines.length >= 200 ? Math.floor(lines.length / 100) + 1 : Number.POSITIVE_INFINITY;
  return new Map([...positions].filter(([, places]) => places.length <= common));
}

function equalBlocks(a: readonly string[], b: readonly string[]): Block[] {
  const positions = positionsIn(b);

  function longest([aFrom, aTo, bFrom, bTo]: Span): Block {
    let [i, j, size] = [aFrom, bFrom, 0];
    let runs = new Map<number, number>();
    for (let x = aFrom; x < aTo; x++) {
      const longer = new Map<number, number>();
      for (const y of positions.get(a[x] ?? "") ?? []) {
        if (y < bFrom || y >= bTo) continue;
        const run = (runs.get(y - 1) ?? 0) + 1;
        longer.set(y, run);
        if (run > size) [i, j, size] = [x - run + 1, y - run + 1, run];
      }
      runs = longer;
    }
    while (i > aFrom && j > bFrom && a[i - 1] === b[j - 1]) [i, j, size] = [i - 1, j - 1, size + 1];
    while (i + size < aTo && j + size < bTo && a[i + size] === b[j + size]) size++;
    return [i, j, size];
  }

  const blocks: Block[] = [];
  const open: Span[] = [[0, a.length, 0, b.length]];
  for (let span = open.pop(); span; span = open.pop()) {
    const [i, j, size] = longest(span);
    if (!size) continue;
    blocks.push([i, j, size]);
    open.push([span[0], i, span[2], j], [i + size, span[1], j + size, span[3]]);
  }
  return blocks.sort(([x], [y]) => x - y);
}

/** The spans that differ, in groups that lie close enough to share a hunk. */
function hunksOf(a: readonly string[], b: readonly string[]): Span[][] {
  const hunks: Span[][] = [];
  let [x, y] = [0, 0];
  for (const [i, j, size] of [...equalBlocks(a, b), [a.length, b.length, 0] as const]) {
    if (x < i || y < j) {
      const hunk = hunks.at(-1);
      if (hunk && x - (hunk.at(-1)?.[1] ?? 0) <= 2 * CONTEXT) hunk.push([x, i, y, j]);
      else hunks.push([[x, i, y, j]]);
    }
    [x, y] = [i + size, j + size];
  }
  return hunks;
}

const range = (from: number, size: number): string =>
  size === 1 ? `${from + 1}` : `${size ? from + 1 : from},${size}`;

const marked = (mark: string, lines: readonly string[]): string =>
  lines.map((line) => (line.endsWith("\n") ? mark + line : `${mark}${line}\n\\ No newline at end of file\n`)).join("");

/** Empty when the texts are equal. */
export function unifiedDiff(before: string, after: string, names: readonly [string, string] = ["", ""]): string {
  if (before === after) return "";
  const [a, b] = [splitKeepingEnds(before), splitKeepingEnds(after)];
  let made = `--- ${names[0]}\n+++ ${names[1]}\n`;
  for (const spans of hunksOf(a, b)) {
    const [[aFirst = 0, , bFirst = 0] = [], [, aLast = 0, , bLast = 0] = []] = [spans[0], spans.at(-1)];
    const [lead, trail] = [Math.min(CONTEXT, aFirst), Math.min(CONTEXT, a.length - aLast)];
    const around = lead + trail;
    made += `@@ -${range(aFirst - lead, aLast - aFirst + around)} +${range(bFirst - lead, bLast - bFirst + around)} @@\n`;
    let at = aFirst - lead;
    for (const [aFrom, aTo, bFrom, bTo] of spans) {
      made += marked(" ", a.slice(at, aFrom)) + marked("-", a.slice(aFrom, aTo)) + marked("+", b.slice(bFrom, bTo));
      at = aTo;
    }
    made += marked(" ", a.slice(at, at + trail));
  }
  return made;
}
