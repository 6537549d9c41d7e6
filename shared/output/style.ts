// What every outputter shares: colours, and text that is safe to show.

const CODES = {
  red: "0;31",
  green: "0;32",
  blue: "0;34",
  magenta: "0;35",
  cyan: "0;36",
  boldRed: "0;1;31",
  boldGreen: "0;1;32",
  boldYellow: "0;1;33",
  boldBlue: "0;1;34",
  boldMagenta: "0;1;35",
};

export type Colour = keyof typeof CODES;

export interface Style {
  readonly colour?: boolean;
  /** Let colour codes in the data through. No other control character ever passes. */
  readonly keepColours?: boolean;
}

const CONTROLS = /[^\P{Cc}\t\n]/gu;
const CONTROLS_AND_COLOURS = /\p{Cc}(?:\[[\d;]*m)?/gu;

/** Puts `?` for each control character but tab and newline, so that a minion's text cannot drive the terminal. */
export function defuse(text: string, { keepColours }: Style = {}): string {
  const unix = text.replaceAll("\r\n", "\n");
  if (!keepColours) return unix.replace(CONTROLS, "?");
  return unix.replace(CONTROLS_AND_COLOURS, (found) =>
    found.startsWith("\x1b[") ? found : found.replace(CONTROLS, "?"),
  );
}

/** Text from anywhere, defused and then coloured. */
export function paint(style: Style, colour: Colour, text: string): string {
  const safe = defuse(text, style);
  return style.colour ? `\x1b[${CODES[colour]}m${safe}\x1b[0;0m` : safe;
}

/** The lines of a text, without the empty one after a final line break. */
export function linesOf(text: string): string[] {
  const lines = text.split(/\r\n|[\n\r\v\f\x85\u2028\u2029]/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}
