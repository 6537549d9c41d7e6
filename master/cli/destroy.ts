// `master cloud destroy`.
import type { Invocation } from "../../shared/cli/command.ts";
import { UserError } from "../../shared/errors.ts";
import { writeOut } from "../../shared/output/stdout.ts";
import { defuse } from "../../shared/output/style.ts";
import { forChecking } from "../check/context.ts";
import { renderSubject } from "../check/subject.ts";
import { counted } from "../check/wording.ts";
import { destroy, planDestruction, type Removal } from "../cloud/destroy.ts";
import * as modules from "../modules.generated.ts";
import { masterContext, readRequest } from "./check.ts";
import { withDaemon } from "./daemon.ts";
import type { DESTROY_FLAGS } from "./destroy.command.ts";
import { confirmed } from "./keys.ts";

const AGAIN = "Run it again to finish.";

const describe = ({ title, note, run }: Removal): string => `${run ? "-" : "="} ${title}${note ? ` (${note})` : ""}`;

export async function destroySls({ words, flags, load }: Invocation<typeof DESTROY_FLAGS>): Promise<number> {
  const [request, loaded] = [readRequest(words), await load()];
  const say = (line: string): void => void writeOut(`${defuse(line)}\n`);
  const work: Parameters<typeof withDaemon<number>>[1] = async (daemon) => {
    const subject = await renderSubject(forChecking(masterContext(loaded, daemon), modules), request);
    if (subject.errors.length) throw new UserError([...subject.errors, "Nothing was deleted."].join("\n"));
    const removals = await planDestruction(subject.context, subject.order, flags.deleteDisks);
    for (const removal of removals) say(describe(removal));
    const count = removals.filter(({ run }) => run).length;
    say(count ? `${counted(count, "resource")} to delete.` : "There is nothing to delete.");
    if (!count || flags.test) return 0;
    if (!flags.yes && !(await confirmed(false))) throw new UserError("Nothing was deleted.");
    const isDone = await destroy(removals, ({ title }, fault) =>
      say(fault === undefined ? `Deleted the ${title}.` : `The ${title} could not be deleted: ${fault}`),
    );
    if (!isDone) throw new UserError(`Some resources are left. ${AGAIN}`);
    return 0;
  };
  return withDaemon(loaded.config, work, () => AGAIN);
}
