// Seeded faults on real daemons with their default timings, in a throw-away machine. It needs root, nft and libfaketime.
// Usage, after a build: npm run faults -- [--seed N] [--rounds N] [--only FAULT,...]
import { parseArgs } from "node:util";
import { messageOf } from "../../shared/errors.ts";
import { FAULTS, type FaultName } from "../support/faults/faults.ts";
import { type Plan, runFaults } from "../support/faults/run.ts";

const NOTICE_SECONDS = 30;
const LONGEST_FAULT_MS = 6000;

function readPlan(args: string[]): Plan {
  const text = { type: "string" } as const;
  const { values } = parseArgs({ args, options: { seed: text, rounds: text, only: text } });
  const faults = (values.only?.split(",") ?? Object.keys(FAULTS)) as FaultName[];
  const unknown = faults.find((name) => !Object.hasOwn(FAULTS, name));
  if (unknown !== undefined) throw new Error(`'${unknown}' is not one of ${Object.keys(FAULTS).join(", ")}.`);
  const [seed, rounds] = [Number(values.seed ?? Date.now() % 1e6), Number(values.rounds ?? faults.length)];
  if (!Number.isInteger(seed) || !Number.isInteger(rounds) || rounds < 1)
    throw new Error("--seed and --rounds take whole numbers, and there must be a round.");
  return { seed, rounds, faults, longestMs: LONGEST_FAULT_MS };
}

function tally(all: Iterable<string>): string {
  const counts = new Map<string, number>();
  for (const one of all) counts.set(one, (counts.get(one) ?? 0) + 1);
  return [...counts].map(([one, count]) => `${count} ${one}`).join(", ");
}

const onRound: Plan["onRound"] = ({ number, fault }, noticed) => {
  const figure = noticed === undefined ? "" : `, noticed by both ends in ${noticed.toFixed(1)} s`;
  console.log(`${String(number).padStart(4)}  ${fault}${figure}`);
  if (noticed && noticed > NOTICE_SECONDS) throw new Error(`That is over ${NOTICE_SECONDS} s.`);
};

export async function main(args: string[]): Promise<void> {
  try {
    const plan = readPlan(args);
    console.log(`Seed ${plan.seed}, ${plan.rounds} rounds`);
    const { endings, statuses, events } = await runFaults({ ...plan, onRound });
    console.log(`All held.\nJobs on minions: ${tally(endings.values())}\nRuns: ${tally(statuses.values())}`);
    console.log(`Events: ${events.size}`);
    process.exit(0);
  } catch (error) {
    console.error(messageOf(error));
    process.exit(1);
  }
}
