// The built commands give the answers that were recorded from Salt. Cases are processes, so they run side by side.
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "vitest";
import { needsProgram, needsRoot } from "../support/needs.ts";
import { caseFiles, play, readCase } from "./case.ts";

const CASES = "test/conformance/cases";

describe.runIf(needsProgram("jq") && needsRoot()).each(fs.readdirSync(CASES))("%s", (folder) => {
  for (const file of caseFiles(path.join(CASES, folder))) {
    test.concurrent(path.basename(file, ".txtar"), async ({ expect }) => {
      const theCase = readCase(file);
      const played = await play(theCase);
      expect(played.length, `the answers recorded in ${file}`).toBe(theCase.expected?.length);
      for (const [i, { step, answer, remarks }] of played.entries()) {
        expect(answer, `${file}\n$ ${step}\n${remarks.slice(0, 4000)}\n`).toEqual(theCase.expected?.[i]);
      }
    });
  }
});
