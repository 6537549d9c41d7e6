// For modules that drive one of the system's programs and read what it prints.
import { UserError } from "../errors.ts";
import { type ExecOptions, type ExecResult, which } from "../host/exec.ts";
import { kind, readAs, text } from "./args.ts";
import type { Context } from "./context.ts";
import { change, type Plan } from "./state.ts";

/** Text that a program cannot take for an option, nor a file for two lines. */
export const operand = kind("one line of text that does not start with '-'", (value) => {
  const read = readAs(text(), value);
  return read && !/^-|[\r\n\0]/.test(read) ? read : undefined;
});

/** Runs a program so that its output is in English. */
export const runTool = ({ exec }: Context, argv: readonly string[], options?: ExecOptions): Promise<ExecResult> =>
  exec(argv, { env: { LC_ALL: "C.UTF-8", LANGUAGE: undefined }, ...options });

/** What a program prints. It must succeed. */
export const toolOutput = async (context: Context, argv: readonly string[], options?: ExecOptions): Promise<string> =>
  (await runTool(context, argv, { check: true, ...options })).stdout.trimEnd();

export const linesOf = (output: string): string[] => output.split("\n").filter((line) => line.trim());

export const wordsOf = (line: string): string[] => line.split(/\s+/).filter(Boolean);

/** The words of each line that has any. */
export const rowsOf = (output: string): string[][] => linesOf(output).map(wordsOf);

/** A row's cells by their columns' names. A column named `_` is left out. */
export const named = <T>(columns: string, cells: readonly T[]): Record<string, T | undefined> =>
  Object.fromEntries(wordsOf(columns).flatMap((name, i) => (name === "_" ? [] : [[name, cells[i]]])));

/** For what an earlier state may yet provide: a dry run predicts a change, and an apply fails. */
export function awaiting(problem: string): Plan {
  const apply = (): never => {
    throw new UserError(`${problem}.`);
  };
  return change({}, apply, `${problem} yet. Unless an earlier state sees to that, this one will fail`);
}

/** The plan of a state whose program is missing; undefined if it is there. */
export const withoutTool = (program: string): Plan | undefined =>
  which(program) ? undefined : awaiting(`The program '${program}' is not installed`);
