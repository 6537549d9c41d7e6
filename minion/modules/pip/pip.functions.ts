import { withoutCredentials } from "../../../shared/files/url.ts";
import { optional, text } from "../../../shared/functions/args.ts";
import { defineFunction, type WithStatus, withStatus } from "../../../shared/functions/function.ts";
import type { ExecResult } from "../../../shared/host/exec.ts";
import * as arg from "./arguments.ts";
import { freeze as frozen, installedVersions, listPackages, pip, runPip, upgradeAll } from "./pip.ts";
import { canonical } from "./requirements.ts";

const saltenv = optional(text("The environment of salt:// requirements files."));
const reading = { ...arg.where, env_vars: arg.envVars };

function asRun({ pid, status, stdout, stderr }: ExecResult): WithStatus {
  const shown = (output: string): string => withoutCredentials(output.trimEnd());
  return withStatus({ pid, retcode: status, stdout: shown(stdout), stderr: shown(stderr) }, status === 0 ? 0 : 1);
}

export const install = defineFunction({
  summary: "Run `pip install`, and give its status and output.",
  args: { ...arg.installOptions, saltenv },
  aliases: arg.INSTALL_ALIASES,
  async run(args, context) {
    if (!args.pkgs?.length && !args.requirements.length && !args.editable.length) {
      return { retcode: 0, stdout: "No packages to install." };
    }
    return asRun(await runPip(["install"], args, context));
  },
});

export const uninstall = defineFunction({
  summary: "Run `pip uninstall`, and give its status and output.",
  args: {
    pkgs: arg.installOptions.pkgs,
    requirements: arg.requirements,
    ...arg.where,
    ...arg.connection,
    saltenv,
    use_vt: arg.useVt,
  },
  run: async (args, context) => asRun(await runPip(["uninstall", "--yes"], args, context)),
});

export const freeze = defineFunction({
  summary: "The installed Python packages, as the lines of a requirements file.",
  effect: "reads",
  args: reading,
  run: frozen,
});

export const list = defineFunction({
  summary: "The installed Python packages, with their versions.",
  effect: "reads",
  args: { prefix: optional(text("Only those whose names start with this."), ""), ...reading },
  async run(args, context) {
    const found = (await listPackages(args, context)).filter(({ name }) =>
      canonical(name).startsWith(canonical(args.prefix)),
    );
    return new Map(found.map(({ name, version }) => [name, version]));
  },
});

export const is_installed = defineFunction({
  summary: "Whether a Python package is installed.",
  effect: "reads",
  args: { pkgname: text("The package."), ...reading },
  run: async (args, context) => (await installedVersions(args, context)).has(canonical(args.pkgname)),
});

export const version = defineFunction({
  summary: "The version of pip itself.",
  effect: "reads",
  args: { bin_env: arg.binEnv, cwd: arg.cwd, user: arg.user },
  run: async (args, context) => /^pip (\S+)/m.exec(await pip(["--version"], args, context))?.[1],
});

export const list_upgrades = defineFunction({
  summary: "The Python packages that have a newer version, each with that version and its kind of file.",
  effect: "reads",
  args: reading,
  async run(args, context) {
    const outdated = await listPackages(args, context, "--outdated");
    return new Map(outdated.map((one) => [one.name, `${one.latest_version} [${one.latest_filetype}]`]));
  },
});

export const upgrade_available = defineFunction({
  summary: "Whether a Python package has a newer version.",
  effect: "reads",
  args: { pkg: text("The package."), ...reading },
  run: async (args, context) =>
    (await listPackages(args, context, "--outdated")).some(({ name }) => canonical(name) === canonical(args.pkg)),
});

export const upgrade = defineFunction({
  summary: "Upgrade every Python package that has a newer version.",
  args: { ...arg.where, use_vt: arg.useVt },
  async run(args, context) {
    const { changes, error } = await upgradeAll(args, context);
    return withStatus({ changes, result: !error, comment: error ?? "" }, error ? 1 : 0);
  },
});
