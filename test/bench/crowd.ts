// One real master under a crowd of simulated minions. After a build:
//   npm run crowd -- [COUNT]                         join, ping, memory and restart
//   npm run crowd -- highstates [COUNT]              a highstate on all at once
//   npm run crowd -- dashboard [COUNT]               the fleet's page in Chromium
//   npm run crowd -- unruly [COUNT]                  minions that flood or do not read
//   npm run crowd -- soak [COUNT] [--minutes N]      steady work, and whether anything grows
//                         [--pace N]                 N times as much of it
import { parseArgs } from "node:util";
import { connected } from "./crowd/connected.ts";
import { dashboard } from "./crowd/dashboard.ts";
import { highstates } from "./crowd/highstates.ts";
import { soak } from "./crowd/soak.ts";
import { unruly } from "./crowd/unruly.ts";

function positive(name: string, text: string): number {
  if (!(Number(text) > 0)) throw new Error(`${name} must be a number above 0, not '${text}'.`);
  return Number(text);
}

export async function main(args: string[]): Promise<void> {
  const options = { minutes: { type: "string", default: "60" }, pace: { type: "string", default: "1" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const [mode = "", given] = /^\D/.test(positionals[0] ?? "") ? positionals : ["connected", ...positionals];
  const count = (usual: number): number => Math.ceil(positive("COUNT", given ?? String(usual)));
  const modes = new Map([
    ["connected", () => connected(count(10_000))],
    ["highstates", () => highstates(count(1000))],
    ["dashboard", () => dashboard(count(10_000))],
    ["unruly", () => unruly(count(12))],
    ["soak", () => soak(count(30), positive("--minutes", values.minutes), positive("--pace", values.pace))],
  ]);
  const run = modes.get(mode);
  if (!run) throw new Error(`There is no mode '${mode}'. There are: ${[...modes.keys()].join(", ")}.`);
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
  process.exit((await run()) ? 0 : 1);
}
