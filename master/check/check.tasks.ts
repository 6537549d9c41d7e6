import { defineTask, type Modules } from "../worker/task.ts";
import { forChecking } from "./context.ts";
import { planSubject } from "./plan/planner.ts";
import { renderSubject, type SlsRequest } from "./subject.ts";

export const plan = defineTask({
  summary: "Say what an orchestration would do.",
  run: async (request: SlsRequest, context) =>
    planSubject(await renderSubject(forChecking(context, context.modules), request)),
});

/** A line that declares a step or a cloud resource, such as `salt.state:`. */
const stepIn = ({ states }: Modules): RegExp =>
  new RegExp(`^[ \\t]+(salt|${Object.keys(states).join("|")})\\.\\w+[ \\t]*(:|$)`, "m");
const FOLDER = /(^|\/)_?orch(estrate|estrations?)?\//;

export const orchestrations = defineTask({
  summary: "Find the SLS files that look like orchestrations, without rendering any.",
  async run(saltenvs: readonly string[], { files, modules }) {
    const step = stepIn(modules);
    const found: { sls: string; saltenv: string; file: string }[] = [];
    for (const saltenv of saltenvs) {
      for (const file of (await files.list(saltenv)).files.filter((name) => name.endsWith(".sls"))) {
        const sls = file.replace(/(\/init)?\.sls$/, "").replaceAll("/", ".");
        const isOne = FOLDER.test(file) || step.test(new TextDecoder().decode(await files.read(file, saltenv)));
        if (isOne) found.push({ sls, saltenv, file });
      }
    }
    return found;
  },
});
