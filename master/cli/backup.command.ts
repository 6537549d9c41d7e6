import { defineCommand, toggle } from "../../shared/cli/command.ts";

export const RESTORE_FLAGS = { yes: toggle("-y, --yes", "Do not ask before replacing a store that is in use") };

async function perform(work: (commands: typeof import("./backup.ts")) => Promise<void>): Promise<void> {
  const commands = await import("./backup.ts");
  await work(commands).catch(commands.explainStoreError);
}

export const backupCommands = [
  defineCommand({
    name: "backup",
    summary: "Write the store and the master's secret keys to a file, whether or not the master is running",
    words: "<file>",
    flags: {},
    examples: ["/var/backups/saltern.backup"],
    run: (invocation) => perform(({ backup }) => backup(invocation)),
  }),
  defineCommand({
    name: "restore",
    summary: "Replace the store and the master's keys with a backup's, and keep what was there",
    words: "<file>",
    flags: RESTORE_FLAGS,
    examples: ["/var/backups/saltern.backup --yes"],
    run: (invocation) => perform(({ restoreFile }) => restoreFile(invocation)),
  }),
  defineCommand({
    name: "store migrate",
    summary: "Copy a stopped master's SQLite store to PostgreSQL: to this URL, or the one in the option store",
    words: "[url]",
    flags: {},
    examples: ["postgres://saltern@db.example.com/saltern"],
    run: (invocation) => perform(({ migrate }) => migrate(invocation)),
  }),
];
