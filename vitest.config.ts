import os from "node:os";
import { defineConfig } from "vitest/config";
import { needsPostgres } from "./test/support/postgres.ts";

const ALL = ["{shared,minion,master,packaging,test}/**/*.test.ts"];
const POSTGRES_ONLY = ["{master,test}/**/*.postgres.test.ts"];
const ON_BOTH_STORES = [
  "master/{store,bus,jobs,keys,reactor}/*.test.ts",
  "master/backup/backup.test.ts",
  "master/access/access.test.ts",
  "master/runs/locks.test.ts",
  "master/daemon/{schedule,expiry}.test.ts",
  "test/end-to-end/{runs,mine,backup}.test.ts",
];

const { TEST_STORE } = process.env;
if (TEST_STORE && TEST_STORE !== "sqlite" && TEST_STORE !== "postgres") {
  throw new Error("TEST_STORE is sqlite or postgres.");
}

const sqlite = { name: "sqlite", include: ALL, exclude: POSTGRES_ONLY };
const postgres = {
  name: "postgres",
  include: TEST_STORE ? ALL : [...ON_BOTH_STORES, ...POSTGRES_ONLY],
  env: { TEST_STORE: "postgres" },
  globalSetup: ["test/support/prepare-postgres.ts"],
};
const stores = [sqlite, postgres].filter(({ name }) => name === (TEST_STORE || name));

const common = {
  setupFiles: ["test/support/environment.ts"],
  maxWorkers: os.availableParallelism(),
  maxConcurrency: os.availableParallelism(),
  // These limits only end a test that hangs. No test measures time.
  testTimeout: 180_000,
  hookTimeout: 180_000,
  // Many tests drive real servers. One that passes only the second time is named as FLAKY at the end of the output.
  retry: process.env.CI ? 1 : 0,
};

export default defineConfig({
  test: {
    globalSetup: ["test/support/prepare.ts"],
    reporters: ["dot", "./test/support/tally.ts"],
    projects: stores.filter((one) => one === sqlite || needsPostgres()).map((one) => ({ test: { ...common, ...one } })),
  },
});
