// The output flags that all commands share, and the printing that they and the options ask for.
import fs from "node:fs";
import { ExitError, type Flags, toggle, USAGE, valued } from "../cli/command.ts";
import type { Config } from "../config/config.ts";
import { messageOf, UserError } from "../errors.ts";
import { flag, integer, oneOf, readAs, words } from "../functions/args.ts";
import type { Dict, Value } from "../values/value.ts";
import type { OutputOptions } from "./format.ts";
import { type JsonLayout, jsonLayout } from "./json.ts";
import { OUTPUTTER_NAMES, outputOptions, STATE_OUTPUTS } from "./output.options.ts";
import { isTerminal, writeOut } from "./stdout.ts";

export const OUTPUT_FLAGS = {
  out: valued("--out, --output <name>", `The outputter: ${OUTPUTTER_NAMES.join(", ")}`),
  outIndent: valued(
    "--out-indent, --output-indent <blanks>",
    "Indent JSON and YAML by this; -1 is one line",
    integer(),
  ),
  outFile: valued("--out-file, --output-file <file>", "Write the output to this file"),
  outFileAppend: toggle("--out-file-append, --output-file-append", "Keep what that file holds"),
  noColour: toggle("--no-color, --no-colour", "No colour, even on a terminal"),
  forceColour: toggle("--force-color, --force-colour", "Colour, even in a pipe"),
  stateOutput: valued(
    "--state-output, --state_output <mode>",
    "How much to show of each state: full, terse, mixed, changes or filter; add _id to show ids for names",
    oneOf(STATE_OUTPUTS),
  ),
  stateVerbose: valued("--state-verbose, --state_verbose <bool>", "False hides states that changed nothing", flag()),
};

export interface PrintOptions {
  /** The outputter that the function asks for. One that the user names wins. */
  readonly output?: string;
  readonly retcode?: number;
  /** The call's keyword arguments: `terse` and `exclude` steer `--state-output=filter`. */
  readonly kwargs?: Dict;
}

export interface Printer {
  /** The outputter that the user named, if any. */
  readonly chosen: string | undefined;
  /** Whether the output is for a program to read, so that remarks belong on standard error. */
  readonly forScripts: boolean;
  readonly colour: boolean;
  /** Set if all is printed as JSON. */
  readonly json?: JsonLayout;
  print(data: Value, options?: PrintOptions): Promise<void>;
  /** A line of our own, to the same place. */
  write(text: string): void;
  /** Output that is finished, to the same place. */
  send(bytes: Uint8Array): void;
}

/** Opens the file at once, so that a bad name is found before any work is done. */
function fileWriter(file: string, append: boolean): (text: string | Uint8Array) => void {
  try {
    const descriptor = fs.openSync(file, append ? "a" : "w");
    return (text) => fs.writeFileSync(descriptor, text);
  } catch (error) {
    throw new UserError(`The output cannot be written to ${file}: ${messageOf(error)}`);
  }
}

export function wantsColour(
  flags: { noColour: boolean; forceColour: boolean },
  config: Config,
  terminal: boolean,
): boolean {
  const isAllowed = !flags.noColour && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  return flags.forceColour || (terminal && isAllowed && outputOptions.read(config).color);
}

export function createPrinter(flags: Flags<typeof OUTPUT_FLAGS>, config: Config): Printer {
  const options = outputOptions.read(config);
  const named = flags.out ?? options.output;
  const chosen = named === "text" ? "txt" : named;
  if (chosen !== undefined && !OUTPUTTER_NAMES.includes(chosen)) {
    throw new ExitError(`There is no outputter '${chosen}'. Choose from ${OUTPUTTER_NAMES.join(", ")}.`, USAGE);
  }
  const terminal = flags.outFile === undefined && isTerminal();
  const colour = wantsColour(flags, config, terminal);
  const send = flags.outFile === undefined ? writeOut : fileWriter(flags.outFile, flags.outFileAppend);
  const write = (text: string): void => send(`${text}\n`);
  const settings: OutputOptions = {
    colour,
    terminal,
    keepColours: !options.strip_colors,
    indent: flags.outIndent ?? options.output_indent,
    stateOutput: flags.stateOutput ?? options.state_output,
    stateVerbose: flags.stateVerbose ?? (options.state_verbose && !options.state_output_diff),
    profile: options.state_output_profile,
    percentages: options.state_output_pct,
    tabular: options.state_tabular,
    compressIds: options.state_compress_ids,
  };

  async function print(data: Value, { output, retcode, kwargs }: PrintOptions = {}): Promise<void> {
    const { formatOutput } = await import("./format.ts");
    const listed = (name: string): string[] | undefined =>
      kwargs?.has(name) ? readAs(words(), kwargs.get(name) ?? null) : undefined;
    const text = await formatOutput(data, {
      ...settings,
      outputter: chosen ?? output,
      retcode,
      terse: listed("terse") ?? options.state_output_terse,
      exclude: listed("exclude") ?? options.state_output_exclude,
    });
    if (text) write(text);
  }

  const forScripts = !["nested", "highstate", "key", "no_return", undefined].includes(chosen);
  const json = chosen === "json" ? jsonLayout(settings.indent) : undefined;
  return { chosen, forScripts, colour, json, print, write, send };
}
