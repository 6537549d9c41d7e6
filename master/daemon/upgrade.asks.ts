// Minions of every earlier release fetch their next binary through these two, so they never change.
import fs from "node:fs";
import type { Config } from "../../shared/config/config.ts";
import { hashFile } from "../../shared/files/hash.ts";
import { integer } from "../../shared/functions/args.ts";
import { readPart } from "../../shared/host/atomic.ts";
import { minionBinary } from "../../shared/host/executable.ts";
import { CHUNK_BYTES } from "../../shared/protocol/messages.ts";
import { binaryOptions } from "../binary.options.ts";
import { defineAsk } from "../services.ts";

const binaryOf = (config: Config): string => minionBinary(binaryOptions.read(config).minion_binary);

export const describe = defineAsk({
  summary: "The SHA-256 and size of the single-file minion that this master hands out.",
  effect: "reads",
  args: {},
  async run(_args, { config }) {
    const file = binaryOf(config);
    return { sha256: await hashFile(file), size: fs.statSync(file).size };
  },
});

export const read = defineAsk({
  summary: "One chunk of it.",
  effect: "reads",
  args: { offset: integer("Where the chunk begins.") },
  run: ({ offset }, { config }) => readPart(binaryOf(config), Math.max(0, offset), CHUNK_BYTES),
});
