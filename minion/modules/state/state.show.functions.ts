// The functions that compile and run nothing.
import { words } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction, WithStatus } from "../../../shared/functions/function.ts";
import { type Compiled, compileHigh, renderRequest, renderTree, showSls } from "../../../shared/state/compile.ts";
import { shownHigh } from "../../../shared/state/high.ts";
import { stateEnvironments } from "../../../shared/state/highstate.ts";
import { field, type Low, withoutPlace } from "../../../shared/state/low.ts";
import { lower } from "../../../shared/state/lower.ts";
import { listSls } from "../../../shared/state/sls-names.ts";
import { verifyHigh } from "../../../shared/state/verify.ts";
import type { Data } from "../../../shared/values/value.ts";
import { type Answer, compileFailure, queue, RENDERING, rendering, slsNames, test } from "./session.ts";
import { withTopMatches } from "./top-matches.ts";

const OF_SLS = { mods: slsNames, test, queue, ...RENDERING };
const OF_TOP = { queue, test, ...RENDERING };

const shown = ({ states, errors }: Compiled, show: (states: Low[]) => Data): Answer =>
  errors.length ? compileFailure(errors) : show(states);

/** As in Salt, `extend`, `exclude` and the `_in` requisites are not applied. */
async function lowerAsWritten(context: Context, sls: string[]): Promise<Compiled> {
  const high = await renderRequest(context, { sls });
  verifyHigh(high);
  return { states: lower(high), errors: high.errors };
}

const showCompiledTop = (context: Context, show: (states: Low[]) => Data): Promise<Answer> =>
  withTopMatches(context, undefined, async (matches) =>
    shown(compileHigh(context.config, await renderTree(context, matches)), show),
  );

export const show_sls = defineFunction({
  summary: "The high data of SLS files.",
  args: OF_SLS,
  run: (args, outer) =>
    rendering("state.show_sls", args, outer, async (context) => {
      const { high, errors } = await showSls(context, { sls: args.mods });
      return errors.length ? compileFailure(errors) : high;
    }),
});

export const show_low_sls = defineFunction({
  summary: "The low chunks of SLS files, before `extend`, `exclude` and the `_in` requisites are applied.",
  args: OF_SLS,
  run: (args, outer) =>
    rendering("state.show_low_sls", args, outer, async (context) =>
      shown(await lowerAsWritten(context, args.mods), (states) => states.map(withoutPlace)),
    ),
});

export const sls_exists = defineFunction({
  summary: "Whether SLS files exist and compile.",
  args: OF_SLS,
  run: async (args, context) => !((await show_sls.run(args, context)) instanceof WithStatus),
});

export const id_exists = defineFunction({
  summary: "Whether SLS files declare all of some IDs.",
  args: { ids: words("The IDs."), ...OF_SLS },
  run: (args, outer) =>
    rendering("state.id_exists", args, outer, async (context) =>
      shown(await lowerAsWritten(context, args.mods), (states) =>
        args.ids.every((id) => states.some((low) => low.get("__id__") === id)),
      ),
    ),
});

export const show_top = defineFunction({
  summary: "The SLS names that the top file gives this minion, by environment.",
  args: OF_TOP,
  run: (args, outer) =>
    rendering("state.show_top", args, outer, (context) =>
      withTopMatches(context, undefined, async (matches) => matches),
    ),
});

export const show_highstate = defineFunction({
  summary: "The high data of the highstate.",
  args: OF_TOP,
  run: (args, outer) =>
    rendering("state.show_highstate", args, outer, (context) =>
      withTopMatches(context, undefined, async (matches) => {
        const high = await renderTree(context, matches);
        return high.errors.length ? compileFailure(high.errors) : shownHigh(high);
      }),
    ),
});

export const show_lowstate = defineFunction({
  summary: "The low chunks of the highstate, in order.",
  args: OF_TOP,
  run: (args, outer) =>
    rendering("state.show_lowstate", args, outer, (context) =>
      showCompiledTop(context, (states) => states.map(withoutPlace)),
    ),
});

export const show_states = defineFunction({
  summary: "The SLS names that the states of the highstate come from, in order.",
  args: OF_TOP,
  run: (args, outer) =>
    rendering("state.show_states", args, outer, (context) =>
      showCompiledTop(context, (states) => [...new Set(states.map((low) => field(low, "__sls__")))]),
    ),
});

export const show_state_usage = defineFunction({
  summary: "For each environment, the SLS names that the top file gives this minion and those that it does not.",
  args: OF_TOP,
  run: (args, outer) =>
    rendering("state.show_state_usage", args, outer, (context) =>
      withTopMatches(context, undefined, async (matches) => {
        const usage = new Map<string, Data>();
        for (const saltenv of await stateEnvironments(context)) {
          const [all, given] = [await listSls(context.files, saltenv), new Set(matches.get(saltenv))];
          const [used, unused] = [all.filter((name) => given.has(name)), all.filter((name) => !given.has(name))];
          usage.set(saltenv, {
            used,
            unused,
            count_all: all.length,
            count_used: used.length,
            count_unused: unused.length,
          });
        }
        return usage;
      }),
    ),
});
