import { defineFunction } from "../../../shared/functions/function.ts";
import { absolutePath } from "../file/paths.ts";
import { tool } from "../pkg/managers/manager.ts";
import { createOptions, interpreterOf, create as make } from "./virtualenv.ts";

export const create = defineFunction({
  summary: "Make a Python virtual environment.",
  args: { path: absolutePath("Its folder."), ...createOptions },
  async run(args, context) {
    const { pid, status, stdout, stderr } = await make(args.path, args, context);
    return { pid, retcode: status, stdout: stdout.trimEnd(), stderr: stderr.trimEnd() };
  },
});

export const get_site_packages = defineFunction({
  summary: "The folder that a virtual environment's packages are in.",
  effect: "reads",
  args: { venv: absolutePath("The environment.") },
  async run({ venv }, context) {
    const script = "import sysconfig; print(sysconfig.get_path('purelib'))";
    return (await tool(context, [interpreterOf(venv), "-c", script], { cwd: "/" })).stdout.trim();
  },
});
