import { text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { change, defineState, type Report, type StateDefinition, unchanged } from "../../../shared/functions/state.ts";
import { operand } from "../../../shared/functions/tool.ts";
import { checkName } from "../pkg/arguments.ts";
import { ifPossible } from "../pkg/possible.ts";
import { gem, gemBin, installGems, installOptions, listSources, type Ruby, ruby, uninstallGems, user } from "./gem.ts";

type Named = Ruby & { readonly name: string; readonly version?: string };

/** Undefined when gem cannot say, as before an earlier state has installed Ruby or made the user. */
function isInstalled(args: Named, context: Context): Promise<boolean | undefined> {
  const words = [
    "list",
    "--installed",
    "--exact",
    checkName(args.name),
    ...(args.version ? ["--version", args.version] : []),
  ];
  return ifPossible(async () => (await gem(words, args, context, [0, 1])).endsWith("true"));
}

export const installed = defineState({
  summary: "Keep a Ruby gem installed.",
  notes: "Tested against the system's gem; rvm and rbenv are called as they document.",
  args: { name: text("The gem."), ruby, gem_bin: gemBin, user, ...installOptions },
  async plan(args, context) {
    if (await isInstalled(args, context)) return unchanged(`The gem ${args.name} is installed already`);
    const apply = async (write: Context): Promise<Report> => {
      await installGems([args.name], args, write);
      return { comment: `The gem ${args.name} was installed` };
    };
    return change({ [args.name]: "Installed" }, apply, `The gem ${args.name} would be installed`);
  },
});

export const removed = defineState({
  summary: "Keep every version of a Ruby gem off the machine.",
  args: { name: text("The gem."), ruby, user, gem_bin: gemBin },
  async plan(args, context) {
    if ((await isInstalled(args, context)) === false) return unchanged(`The gem ${args.name} is not installed`);
    const apply = async (write: Context): Promise<Report> => {
      const said = await uninstallGems([args.name], args, write);
      if (await isInstalled(args, write))
        return { result: false, comment: `The gem ${args.name} is still there. ${said}` };
      return { comment: `The gem ${args.name} was removed` };
    };
    return change({ [args.name]: "Removed" }, apply, `The gem ${args.name} would be removed`);
  },
});

const sourceArguments = { name: operand("Its URL."), ruby, user, gem_bin: gemBin };

const sourceState = (isWanted: boolean): StateDefinition<typeof sourceArguments> =>
  defineState({
    summary: `Keep a place ${isWanted ? "in" : "out of"} the list that gems are installed from.`,
    args: sourceArguments,
    async plan(args, context) {
      const isListed = await ifPossible(async () => (await listSources(args, context)).includes(args.name));
      if (isListed === isWanted) return unchanged(`The source is ${isWanted ? "listed already" : "not listed"}`);
      const [option, done] = isWanted ? ["--add", "added"] : ["--remove", "removed"];
      const apply = async (write: Context): Promise<Report> => {
        await gem(["sources", option, args.name], args, write);
        return { comment: `The source was ${done}` };
      };
      return change({ [args.name]: isWanted ? "Installed" : "Removed" }, apply, `The source would be ${done}`);
    },
  });

export const sources_add = sourceState(true);
export const sources_remove = sourceState(false);
