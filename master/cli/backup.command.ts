import { defineCommand, toggle } from "../../shared/cli/command.ts";

export const RESTORE_FLAGS = { yes: toggle("-y, --yes", "Do not ask before replacing a store that is in use") };

const work = (): Promise<typeof import("./backup.ts")> => import("./backup.ts");

export const backupCommands = [
  defineCommand({
    name: "backup",
    summary: "Write the store and the master's secret keys to a file, whether or not the master is running",
    words: "<file>",
    flags: {},
    examples: ["/var/backups/saltern.backup"],
    run: async (invocation) => (await work()).backup(invocation),
  }),
  defineCommand({
    name: "restore",
    summary: "Replace the store and the master's keys with a backup's, and keep what was there",
    words: "<file>",
    flags: RESTORE_FLAGS,
    examples: ["/var/backups/saltern.backup --yes"],
    run: async (invocation) => (await work()).restoreFile(invocation),
  }),
  defineCommand({
    name: "store migrate",
    summary: "Copy a stopped master's SQLite store to PostgreSQL: to this URL, or the one in the option store",
    words: "[url]",
    flags: {},
    examples: ["postgres://saltern@db.example.com/saltern"],
    run: async (invocation) => (await work()).migrate(invocation),
  }),
];
