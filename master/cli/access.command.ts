import { type Command, defineCommand, repeated, toggle, valued } from "../../shared/cli/command.ts";
import { either, integer, kind, oneOf, readAs } from "../../shared/functions/args.ts";
import { OUTPUT_FLAGS } from "../../shared/output/printer.ts";
import { duration } from "./flags.ts";

const upTo = (most: number) =>
  kind(`a whole number from 1 to ${most}`, (value) => {
    const found = readAs(integer(), value);
    return found !== undefined && found >= 1 && found <= most ? found : undefined;
  })();

export const UI_FLAGS = {
  port: valued("--port <port>", "Where no HTTP is served yet, the loopback port to use (default: any)", upTo(65_535)),
};

export const NEW_TOKEN_FLAGS = {
  allow: repeated("--allow <permission>", "An entry of a permission list, as YAML; may be repeated"),
  ttl: valued(
    "--ttl <time>",
    "How long it is good for, or 'never' (default: 90d)",
    either(duration(), oneOf(["never"])),
  ),
  ...OUTPUT_FLAGS,
};

export const AUDIT_FLAGS = {
  user: valued("--user <name>", "Only this user's; an API token is token:NAME"),
  since: valued("--since <time>", "Only those of the last 30m, 12h or 7d", duration()),
  refused: toggle("--refused", "Only what was refused"),
  limit: valued("-n, --limit <count>", "How many of the latest (default: 50)", upTo(100_000)),
  ...OUTPUT_FLAGS,
};

const work = () => import("./access.ts");

export const accessCommands: Command[] = [
  defineCommand({
    name: "ui",
    summary: "Print a one-time link that signs you in to the dashboard",
    flags: UI_FLAGS,
    examples: ["--port 8000"],
    run: async (invocation) => (await work()).printLink(invocation),
  }),
  defineCommand({
    name: "api-tokens create",
    summary: "Make a token for the HTTP API, with its own permissions",
    words: "<name>",
    flags: NEW_TOKEN_FLAGS,
    examples: ["ci --allow '{web*: [test.ping, state.apply]}' --ttl 30d", "reports --allow @jobs --ttl never"],
    run: async (invocation) => (await work()).createToken(invocation),
  }),
  defineCommand({
    name: "api-tokens list",
    summary: "List the API tokens",
    flags: OUTPUT_FLAGS,
    run: async (invocation) => (await work()).listTokens(invocation),
  }),
  defineCommand({
    name: "api-tokens revoke",
    summary: "End an API token",
    words: "<name>",
    flags: {},
    run: async (invocation) => (await work()).revoke("token", invocation),
  }),
  defineCommand({
    name: "sessions list",
    summary: "List who is signed in",
    flags: OUTPUT_FLAGS,
    run: async (invocation) => (await work()).listSessions(invocation),
  }),
  defineCommand({
    name: "sessions revoke",
    summary: "End all sessions of a user",
    words: "<user>",
    flags: {},
    run: async (invocation) => (await work()).revoke("session", invocation),
  }),
  defineCommand({
    name: "audit",
    summary: "Show who signed in, what they ran and where, and what was refused",
    flags: AUDIT_FLAGS,
    examples: ["--user alice --since 7d", "--refused --out=json"],
    run: async (invocation) => (await work()).showAudit(invocation),
  }),
];
