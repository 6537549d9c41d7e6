import type { Program } from "../../shared/cli/command.ts";
import { optionGroups } from "../groups.ts";
import { accessCommands } from "./access.command.ts";
import { backupCommands } from "./backup.command.ts";
import { checkCommands } from "./check.command.ts";
import { cloudCommand, cloudProxyCommand } from "./cloud.command.ts";
import { cpCommand } from "./cp.command.ts";
import { demoCommand } from "./demo.command.ts";
import { destroyCommand } from "./destroy.command.ts";
import { eventCommands } from "./events.command.ts";
import { execCommand } from "./exec.command.ts";
import { keyCommands } from "./keys.command.ts";
import { runCommand } from "./run.command.ts";
import { runsCommands } from "./runs.command.ts";
import { apiCommand, serveCommand } from "./serve.command.ts";
import { bootstrapCommand, sshCommand } from "./ssh.command.ts";

export const program: Program = {
  role: "master",
  summary: "Saltern's master. It keeps the fleet's keys, files and pillar, and runs jobs and orchestrations.",
  commands: [
    serveCommand,
    apiCommand,
    ...keyCommands,
    execCommand,
    runCommand,
    ...runsCommands,
    ...eventCommands,
    ...checkCommands,
    ...accessCommands,
    destroyCommand,
    cpCommand,
    cloudCommand,
    cloudProxyCommand,
    sshCommand,
    bootstrapCommand,
    ...backupCommands,
    demoCommand,
  ],
  families: {
    "api-tokens": "Make, list and revoke tokens for the HTTP API",
    sessions: "List and end the sessions of users who have signed in",
    cloud: "Make, list and destroy cloud resources",
    keys: "Enrol minions: their keys, labels and join tokens",
    runs: "List, show, watch, cancel and resume runs",
    store: "Move the store to PostgreSQL",
    reactions: "List, show and replay what the reactor has done",
  },
  groups: optionGroups,
};
