import { UserError } from "../../../shared/errors.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { REPLACEMENT, SELECT } from "../../../shared/functions/nodes.ts";
import { type Data, toDict } from "../../../shared/values/value.ts";

const throughRunner = (name: string, described: Omit<FunctionDefinition, "run">): FunctionDefinition =>
  defineFunction({
    ...described,
    async run(args, { fleet }) {
      if (!fleet)
        throw new UserError(
          `${name} needs the master's view of the fleet. Call it in an orchestration, or with salt-run.`,
        );
      return (await fleet.runner({ function: name, args: [], kwargs: toDict(args as Record<string, Data>) })).value;
    },
  });

export const select = throughRunner("nodes.select", SELECT);
export const replacement = throughRunner("nodes.replacement", REPLACEMENT);
