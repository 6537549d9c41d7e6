import { UserError } from "../../../shared/errors.ts";
import { flag, integer, optional, text } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { wrap } from "../../../shared/jinja/builtins/wrap.ts";
import { center } from "../../../shared/jinja/methods/text.ts";

export const banner = defineFunction({
  summary: "Make a comment box that warns against editing a managed file.",
  effect: "reads",
  args: {
    width: optional(integer("In characters."), 72),
    commentchar: optional(text("What starts and ends each line."), "#"),
    borderchar: optional(text("What the top and bottom lines are made of."), "#"),
    blockstart: optional(text("A line before the box, such as `/*`.")),
    blockend: optional(text("A line after it.")),
    title: optional(text("The centred heading."), "MANAGED BY SALTERN: DO NOT EDIT"),
    text: optional(
      text("The text below it."),
      "The next state run undoes any change that is made to this file by hand.",
    ),
    newline: optional(flag("End with a line break."), false),
  },
  run({ width, commentchar, borderchar, blockstart, blockend, title, text: body, newline }) {
    const [left, right] = [commentchar.trimEnd(), commentchar.trim()];
    const inner = width - left.length - right.length - 2;
    if (inner <= 0) throw new UserError(`A width of ${width} leaves no room for the banner's text.`);
    const lines = (words: string, pad: (line: string) => string): string[] =>
      wrap(words.replace(/\s/g, " "), { width: inner, breakWords: true, breakOnHyphens: true }).map(
        (line) => `${left} ${pad(line)} ${right}`,
      );
    const border = commentchar + borderchar.slice(0, 1).repeat(inner + 2) + right;
    const spacer = commentchar + " ".repeat(Math.max(0, width - commentchar.length * 2)) + commentchar;
    const [heading, paragraph] = [
      lines(title, (line) => center(line, inner)),
      lines(body, (line) => line.padEnd(inner)),
    ];
    const box = [blockstart, border, spacer, ...heading, spacer, ...paragraph, border, blockend];
    return box.filter((line) => line !== undefined).join("\n") + (newline ? "\n" : "");
  },
});
