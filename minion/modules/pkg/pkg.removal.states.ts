import { text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { change, defineState, type Report, type StateDefinition, unchanged } from "../../../shared/functions/state.ts";
import * as arg from "./arguments.ts";
import { present, removalChanges, removePackages } from "./remove.ts";
import { wantedBy } from "./system.ts";
import { claim, doTogether, hasUnreported } from "./together.ts";

const args = {
  name: text("The package."),
  version: arg.version,
  pkgs: arg.pkgs,
  normalize: arg.normalize,
  ignore_epoch: arg.ignoreEpoch,
  ...arg.repoOptions,
};

const removal = (purge: boolean, summary: string): StateDefinition<typeof args> =>
  defineState({
    summary,
    args,
    async plan(given, context) {
      const [unwanted, options, done] = [wantedBy(given, context), { ...given, purge }, purge ? "purged" : "removed"];
      const left = async (now: Context): Promise<string[]> => [
        ...new Set((await present(unwanted, options, now)).map(({ name }) => name)),
      ];
      const due = await left(context);
      if (!due.length && !hasUnreported(unwanted.keys(), context)) return unchanged("None of the packages is there");
      const apply = async (write: Context): Promise<Report> => {
        const outcome = claim(unwanted.keys(), await removePackages(unwanted, options, write), write);
        const [changes, still] = [removalChanges(outcome, purge, write), await left(write)];
        const error =
          outcome.error ?? (still.length ? `These packages are still there: ${still.join(", ")}` : undefined);
        return { result: error === undefined, changes, comment: error ?? `The packages were ${done}` };
      };
      return change(
        new Map(due.map((name) => [name, { old: "", new: done }])),
        apply,
        `Would be ${done}: ${due.join(", ")}`,
      );
    },
    merge: (all, context) =>
      doTogether(
        all,
        (one) => wantedBy(one, context),
        context,
        (unwanted, first) => removePackages(unwanted, { ...first, purge }, context),
      ),
  });

export const removed = removal(false, "Keep packages off the machine. With a version, only that version.");
export const purged = removal(true, "Keep packages, and their configuration files, off the machine.");
