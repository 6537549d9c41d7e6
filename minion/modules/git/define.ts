import { UserError } from "../../../shared/errors.ts";
import type { ArgTable, Bound } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import type { FunctionDefinition } from "../../../shared/functions/function.ts";
import type { Data } from "../../../shared/values/value.ts";
import { Git, type GitOptions } from "./git.ts";

type Common = GitOptions & { readonly cwd?: string; readonly saltenv?: string; readonly ignore_retcode?: boolean };

/** A function whose `run` is given git, set up from the arguments that all of them share. */
export const gitFunction = <const Table extends ArgTable>(
  effect: "reads" | "writes",
  summary: string,
  args: Table,
  run: (git: Git, args: Bound<Table>, context: Context) => Promise<Data>,
): FunctionDefinition<Table> => ({
  summary,
  effect,
  args,
  async run(bound, context) {
    const { cwd, saltenv = context.saltenv, ignore_retcode } = bound as Common;
    try {
      return await run(new Git({ ...context, saltenv }, cwd, bound as Common), bound, context);
    } catch (error) {
      if (error instanceof UserError && !ignore_retcode) context.log.error(error.message);
      throw error;
    }
  },
});

export const given = (...words: (string | false | undefined)[]): string[] => words.flatMap((word) => word || []);
