import { type Command, defineCommand, repeated, toggle, valued } from "../../shared/cli/command.ts";
import { integer } from "../../shared/functions/args.ts";
import { OUTPUT_FLAGS } from "../../shared/output/printer.ts";
import { duration } from "./flags.ts";

const label = repeated("--label <name=value>", "A label for the minion; may be repeated");

export const TOKEN_FLAGS = {
  ttl: valued("--ttl <time>", "How long it is good for (default: 1h)", duration()),
  uses: valued("--uses <count>", "How many minions it accepts (default: 1)", integer()),
  id: valued("--id <globs>", "The ids that it accepts, between commas (default: any that is free)"),
  label,
  master: valued("--master <host>", "How the server reaches this master, as HOST or HOST:PORT (default: its name)"),
  ...OUTPUT_FLAGS,
};

export const LABEL_FLAGS = {
  remove: repeated("--remove <name>", "Remove this label; may be repeated"),
  ...OUTPUT_FLAGS,
};

export const ADD_FLAGS = { label, force: toggle("--force", "Replace the id's accepted key") };

export const GENERATE_FLAGS = {
  dir: valued("--dir <folder>", "Where to write the pair (default: here)"),
  ...ADD_FLAGS,
};

export const ROTATE_FLAGS = { yes: toggle("-y, --yes", "Do not ask") };

const work = () => import("./enrol.ts");

export const enrolCommands: Command[] = [
  defineCommand({
    name: "keys token",
    summary: "Make a join token and the line that installs a minion with it; or list or revoke tokens",
    words: "[list|revoke] [names...]",
    flags: TOKEN_FLAGS,
    examples: ["--ttl 1h --uses 10 --id 'web*' --label role=web", "list", "revoke 3fa85f645717"],
    run: async (invocation) => (await import("./tokens.ts")).runToken(invocation),
  }),
  defineCommand({
    name: "keys label",
    summary: "Set, remove or show the labels of accepted minions",
    words: "[globs] [name=value...]",
    flags: LABEL_FLAGS,
    examples: ["'web*' role=web tier=front", "web1 --remove tier", "--out=json"],
    run: async (invocation) => (await work()).labelKeys(invocation),
  }),
  defineCommand({
    name: "keys add",
    summary: "Accept a public key before its minion connects",
    words: "<id> <file>",
    flags: ADD_FLAGS,
    examples: ["web1 web1.pub --label role=web"],
    run: async (invocation) => (await work()).addKey(invocation),
  }),
  defineCommand({
    name: "keys generate",
    summary: "Make a minion's key pair, write it to ID.pem and ID.pub, and accept it",
    words: "<id>",
    flags: GENERATE_FLAGS,
    examples: ["web1 --dir /root/keys"],
    run: async (invocation) => (await work()).generateKey(invocation),
  }),
  defineCommand({
    name: "keys rotate",
    summary: "Replace the master's own key; its minions follow",
    flags: ROTATE_FLAGS,
    run: async (invocation) => (await work()).rotateMaster(invocation),
  }),
];
