import { describe, expect, test } from "vitest";
import { MIGRATIONS } from "../../master/store/migrations.ts";
import { type FleetSite, startFleet } from "../support/fleet.ts";
import { ask, FOR_EVER, type Sample, samples } from "./sample.ts";

/** The commands say what they said when the sample was made, and its unfinished run goes on to its end. */
async function expectWhole(fleet: FleetSite, { answers }: Sample): Promise<void> {
  for (const [question, answer] of Object.entries(answers)) {
    expect(await ask(fleet, question), question).toMatchObject(answer);
  }
  const runs = answers["master runs list"] as { id: string; status: string }[];
  const unfinished = runs.find(({ status }) => status === "running");
  await fleet.ok("salt-run event.send sample/go '{word: go}'");
  expect(await fleet.ok(`master runs attach ${unfinished?.id}`)).toMatch(/succeeded in .*: 3 changed/);
}

test("every format has a sample", () => {
  const formats = MIGRATIONS.map((_, index) => `store-${index + 1}`);
  expect(new Set(samples().map(({ name }) => name)), "Run 'npm run sample'.").toEqual(new Set(formats));
});

describe.each(samples())("$name", (sample) => {
  test("opens whole", async () => {
    await expectWhole(
      await startFleet({ files: sample.files, masterOptions: { ...FOR_EVER, store: "sqlite" } }),
      sample,
    );
  });
});
