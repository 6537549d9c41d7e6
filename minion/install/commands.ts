import { type Command, defineCommand, repeated, toggle, valued } from "../../shared/cli/command.ts";
import { COMMON_FLAGS } from "../../shared/cli/flags.ts";

export const INSTALL_FLAGS = {
  master: repeated("--master <host>", "The master, as HOST or HOST:PORT; several are tried in turn"),
  fingerprint: repeated("--fingerprint <digits>", "The master's fingerprint; may be repeated"),
  id: valued("--id <id>", "The minion's id (default: the one that it has, else the full host name)"),
  grain: repeated("--grain <name=value>", "A static grain; a name that is repeated makes a list"),
  token: valued("--token <token>", "A join token, or - to read it from standard input"),
  key: valued("--key <file>", "A private key that the master has accepted beforehand"),
  noStart: toggle("--no-start", "For an image: make no key and start nothing until the next boot"),
  configDir: COMMON_FLAGS.configDir,
};

export const UNINSTALL_FLAGS = { purge: toggle("--purge", "Also remove the minion's key, job log and caches") };

export const installCommands: Command[] = [
  defineCommand({
    name: "install",
    summary: "Make this machine a minion: configure it, and install and start its service",
    flags: INSTALL_FLAGS,
    examples: ["--master salt.example.com --fingerprint ab:cd:... --id web1 --grain roles=web"],
    run: async (invocation) => (await import("./install.ts")).install(invocation),
  }),
  defineCommand({
    name: "uninstall",
    summary: "Stop the service, and remove what 'minion install' put here",
    flags: UNINSTALL_FLAGS,
    run: async (invocation) => (await import("./install.ts")).uninstall(invocation),
  }),
  defineCommand({
    name: "doctor",
    summary: "Say why this minion cannot reach or join its master",
    flags: {},
    run: async (invocation) => (await import("./doctor.ts")).doctor(invocation),
  }),
];
