// Python's fnmatch: `*` and `?` match any character, `/` and a leading dot included.

const compiled = new Map<string, RegExp>();

export const isGlob = (pattern: string): boolean => /[*?[]/.test(pattern);

const literal = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;

function characterSet(body: string): string {
  const negated = body.startsWith("!");
  const members = [...(negated ? body.slice(1) : body).matchAll(/(.)(?:-(.))?/gsu)].map(([, from = "", to]) => {
    if (to === undefined) return literal(from);
    return (from.codePointAt(0) ?? 0) <= (to.codePointAt(0) ?? 0) ? `${literal(from)}-${literal(to)}` : "";
  });
  return `[${negated ? "^" : ""}${members.join("")}]`;
}

/** A part between two stars is taken at its first place and never tried again, or many stars would take for ever. */
function joinAtStars([first = "", ...rest]: readonly string[]): string {
  const later = rest.map((part, i) => (i === rest.length - 1 ? `.*${part}` : `(?=(.*?${part}))(?:\\${i + 1})`));
  return first + later.join("");
}

export function globRegex(pattern: string): RegExp {
  let regex = compiled.get(pattern);
  if (!regex) {
    const source = pattern.replace(/\*+|\[(!.[^\]]*|[^!][^\]]*)\]|\W/gsu, (piece, set?: string) => {
      if (set !== undefined) return characterSet(set);
      return piece.startsWith("*") ? "*" : piece === "?" ? "." : literal(piece);
    });
    regex = new RegExp(`^${joinAtStars(source.split("*"))}$`, "su");
    if (compiled.size > 2000) compiled.clear();
    compiled.set(pattern, regex);
  }
  return regex;
}

export const fnmatch = (name: string, pattern: string): boolean =>
  isGlob(pattern) ? globRegex(pattern).test(name) : name === pattern;
