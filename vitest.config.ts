import os from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{shared,minion,master,packaging,test}/**/*.test.ts"],
    setupFiles: ["test/support/environment.ts"],
    globalSetup: ["test/support/prepare.ts"],
    reporters: ["dot", "./test/support/tally.ts"],
    maxWorkers: os.availableParallelism(),
    maxConcurrency: os.availableParallelism(),
    // These limits only end a test that hangs. No test measures time.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // Many tests drive real servers. One that passes only the second time is named as FLAKY at the end of the output.
    retry: process.env.CI ? 1 : 0,
  },
});
