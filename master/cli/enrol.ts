// `master keys label`, `add`, `generate` and `rotate`.
import fs from "node:fs";
import { ExitError, type Invocation, USAGE } from "../../shared/cli/command.ts";
import { UserError } from "../../shared/errors.ts";
import { decodeText } from "../../shared/host/text.ts";
import { createPrinter } from "../../shared/output/printer.ts";
import { writeOut } from "../../shared/output/stdout.ts";
import { readPublicKey } from "../../shared/protocol/key-text.ts";
import { writeKeyPair } from "../keys/key-files.ts";
import { describeLabels, parseLabels } from "../keys/labels.ts";
import { matching } from "../keys/listing.ts";
import type * as cli from "./cli.control.ts";
import { withDaemon } from "./daemon.ts";
import type { ADD_FLAGS, GENERATE_FLAGS, LABEL_FLAGS, ROTATE_FLAGS } from "./enrol.command.ts";
import { withKeyring } from "./keyring.ts";
import { columns, confirmed } from "./keys.ts";

const say = (line: string): void => writeOut(`${line}\n`);

export async function labelKeys({ words, flags, load }: Invocation<typeof LABEL_FLAGS>): Promise<void> {
  const [globs = "*", ...pairs] = words;
  const set = parseLabels(pairs);
  const isChange = set.size + flags.remove.length > 0;
  if (isChange && !words.length) throw new ExitError("Name the minions, or '*' for all.", USAGE);
  const { config } = await load();
  const printer = createPrinter(flags, config);
  const { keys, changed } = await withKeyring(config, async (keyring) => {
    const read = async () => matching((await keyring.read()).keys, globs).filter(({ status }) => status === "accepted");
    const changed = isChange ? await keyring.label(await read(), set, flags.remove) : [];
    return { keys: await read(), changed };
  });
  if (!keys.length && words.length)
    throw new UserError(`No accepted key matches '${globs}'. The minions come first, then NAME=VALUE.`);
  if (printer.chosen) await printer.print(new Map(keys.map(({ id, labels }) => [id, new Map(labels)])));
  else printer.write(columns([["ID", "LABELS"], ...keys.map(({ id, labels }) => [id, describeLabels(labels)])]));
  if (changed.length)
    process.stderr.write(
      "Targets and state runs see this now; the pillar in force does after saltutil.refresh_pillar.\n",
    );
}

async function accept({ flags, load }: Invocation<typeof ADD_FLAGS>, id: string, publicKey: Uint8Array): Promise<void> {
  const options = { labels: parseLabels(flags.label), replace: flags.force };
  const key = await withKeyring((await load()).config, (keyring) => keyring.add(id, publicKey, options));
  say(`Key for minion ${id} accepted. Its fingerprint is ${key.fingerprint}`);
}

export function addKey(invocation: Invocation<typeof ADD_FLAGS>): Promise<void> {
  const [id = "", file = ""] = invocation.words;
  const publicKey = readPublicKey(decodeText(fs.readFileSync(file === "-" ? 0 : file), file));
  if (publicKey) return accept(invocation, id, publicKey);
  throw new UserError("It must hold an Ed25519 public key, in PEM or base64. Salt's RSA keys cannot be used.", {
    file,
  });
}

export async function generateKey(invocation: Invocation<typeof GENERATE_FLAGS>): Promise<void> {
  const [id = ""] = invocation.words;
  const { privateFile, publicFile, publicKey } = writeKeyPair(invocation.flags.dir ?? ".", id);
  try {
    await accept(invocation, id, readPublicKey(publicKey) as Buffer);
  } catch (error) {
    for (const file of [privateFile, publicFile]) fs.rmSync(file);
    throw error;
  }
  say(`Move ${privateFile} to the server, and give it to 'minion install --id ${id} --key FILE'.`);
}

export async function rotateMaster({ flags, load }: Invocation<typeof ROTATE_FLAGS>): Promise<void> {
  const { config } = await load();
  if (!flags.yes) {
    say("The master's key is going to be replaced. Minions will refuse the old one, also from a backup.");
    if (!(await confirmed(false))) return;
  }
  const { fingerprint, away } = await withDaemon(config, (daemon) => daemon.call<typeof cli.rotate>("cli.rotate", {}));
  say(`The master's fingerprint is now ${fingerprint}`);
  if (away.length) say(`These minions are away, and follow when they connect: ${away.join(", ")}`);
  say("Back master.pem up anew. Lines that 'master keys token' printed earlier no longer download.");
}
