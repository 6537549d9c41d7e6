// Reads a time by a format of `strptime`.
import { UserError } from "../errors.ts";

export const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);

const DIRECTIVES: Readonly<Record<string, string>> = {
  Y: "\\d{4}",
  y: "\\d\\d",
  m: "1[0-2]|0?[1-9]",
  b: MONTHS.map((month) => month.slice(0, 3)).join("|"),
  B: MONTHS.join("|"),
  d: "3[01]|[12]\\d|0?[1-9]",
  j: "\\d{1,3}",
  H: "2[0-3]|[01]?\\d",
  I: "1[0-2]|0?[1-9]",
  p: "am|pm",
  M: "[0-5]?\\d",
  S: "[0-5]?\\d",
  f: "\\d{1,6}",
  a: "mon|tue|wed|thu|fri|sat|sun",
  A: "(?:mon|tues|wednes|thurs|fri|satur|sun)day",
};

/** The time is given as if it were UTC, so that its fields are the text's own. `argument` names the format in errors. */
export function timeReader(format: string, argument: string): (name: string) => Date | undefined {
  const letters: string[] = [];
  const source = format.replace(/%(.?)|[^\w]/gs, (piece, letter?: string) => {
    if (letter === undefined || letter === "%") return `\\${piece.at(-1)}`;
    if (!DIRECTIVES[letter])
      throw new UserError(`${argument} takes %${Object.keys(DIRECTIVES).join(", %")}, not '${piece}'.`);
    letters.push(letter);
    return `(${DIRECTIVES[letter]})`;
  });
  const regex = new RegExp(`^${source}$`, "i");
  return (name) => {
    const found = regex.exec(name);
    if (!found) return undefined;
    const {
      Y,
      y,
      m,
      b,
      B = b,
      d = "1",
      j,
      I = "0",
      p = "am",
      H = (Number(I) % 12) + (p.toLowerCase() === "pm" ? 12 : 0),
      M = "0",
      S = "0",
      f = "0",
    } = Object.fromEntries(letters.map((letter, i) => [letter, found[i + 1]]));
    const year = y ? Number(y) + (Number(y) < 69 ? 2000 : 1900) : Number(Y ?? 1900);
    const month = B ? MONTHS.findIndex((one) => one.startsWith(B.toLowerCase())) : Number(m ?? 1) - 1;
    const time = new Date(
      Date.UTC(year, j ? 0 : month, Number(j ?? d), Number(H), Number(M), Number(S), Number(`0.${f}`) * 1000),
    );
    return j || time.getUTCMonth() === month ? time : undefined;
  };
}
