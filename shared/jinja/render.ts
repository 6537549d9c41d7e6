// Renders a Jinja template as Salt does.
import { execute } from "./compile/templates.ts";
import { Instance } from "./frame.ts";
import { Output } from "./output.ts";
import { drive, Pending } from "./pending.ts";
import type { Origin, TemplateRequest } from "./request.ts";
import { Render } from "./run.ts";

export type { Origin, TemplateRequest };

export interface RenderedTemplate {
  /** It ends in a newline if the source did. */
  readonly text: string;
  readonly origin: Origin;
  /** What `origin` goes by, beside the text. */
  trail(): unknown[];
}

/** Failures are `UserError`s with file and line. */
export async function renderTemplate(source: string, request: TemplateRequest): Promise<RenderedTemplate> {
  const run = new Render(request);
  const out = new Output({ file: request.file, line: 1 });
  try {
    await drive(new Pending(execute(run.prepare(source, request.file), new Instance(run, run.globals, out))));
  } catch (error) {
    throw run.explain(error);
  }
  const text = source.endsWith("\n") ? `${out.text}\n` : out.text;
  return { text, origin: (line) => out.origin(line), trail: () => out.trail() };
}
