// `master cp`, which is `salt-cp`.
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { ExitError, type Invocation, USAGE } from "../../shared/cli/command.ts";
import { UserError } from "../../shared/errors.ts";
import type { Reply, Target } from "../../shared/functions/fleet.ts";
import { createPrinter } from "../../shared/output/printer.ts";
import { type Dict, isDict, type Value } from "../../shared/values/value.ts";
import { returnOf } from "../jobs/silence.ts";
import type * as cli from "./cli.control.ts";
import type { CP_FLAGS } from "./cp.command.ts";
import { operator, withDaemon } from "./daemon.ts";
import { verdict } from "./exec-report.ts";
import { readTarget } from "./flags.ts";

const PIECE_BYTES = 1 << 20;
const LARGEST_WHOLE_BYTES = 16 << 20;
/** Salt's status for a source that is not there. */
const NO_SOURCE = 42;

type Send = (target: Target, name: string, args: Value[]) => Promise<Reply[]>;

interface Entry {
  readonly source: string;
  readonly destination: string;
  readonly stats: fs.Stats;
}

/** Files, and folders that hold nothing. */
function* entriesOf(source: string, destination: string): Generator<Entry> {
  const stats = fs.statSync(source, { throwIfNoEntry: false });
  if (!stats) throw new ExitError(`There is no file ${source}. Nothing was copied.`, NO_SOURCE);
  if (!stats.isFile() && !stats.isDirectory()) throw new UserError(`${source} is neither a file nor a folder.`);
  const names = stats.isDirectory() ? fs.readdirSync(source).sort() : [];
  if (!names.length) yield { source, destination, stats };
  for (const name of names) yield* entriesOf(path.join(source, name), path.join(destination, name));
}

/** A copy that says anything but True has failed, whatever the function's status. */
function judged(reply: Reply): Reply {
  const outcomes = isDict(reply.value) ? [...reply.value.values()] : [reply.value];
  return reply.status === "succeeded" && outcomes.some((one) => one !== true) ? { ...reply, status: "failed" } : reply;
}

function readWhole(sources: readonly string[], entries: readonly Entry[]): Dict {
  const folder = sources.find((source) => fs.statSync(source).isDirectory());
  if (folder) throw new UserError(`${folder} is a folder. Copy it with --chunked.`);
  if (entries.reduce((sum, { stats }) => sum + stats.size, 0) > LARGEST_WHOLE_BYTES) {
    throw new UserError("That is over 16 MiB. Copy it with --chunked.");
  }
  return new Map(sources.map((source) => [source, fs.readFileSync(source)]));
}

/** The arguments of each call of `cp.recv_chunked`. The minion replaces its file only when the last piece is in. */
function* piecesOf({ source, destination, stats }: Entry, compress: boolean): Generator<Value[]> {
  if (stats.isDirectory()) return yield [destination, null];
  const descriptor = fs.openSync(source, "r");
  try {
    for (let first = true, last = false; !last; first = false) {
      const buffer = Buffer.allocUnsafe(PIECE_BYTES);
      const piece = buffer.subarray(0, fs.readSync(descriptor, buffer));
      last = piece.length < PIECE_BYTES;
      yield [destination, compress ? gzipSync(piece) : piece, !first, compress, stats.mode & 0o7777, last];
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

/** A minion that fails is sent nothing more. */
async function sendPieces(send: Send, first: Target, entries: readonly Entry[], compress: boolean): Promise<Reply[]> {
  const outcomes = new Map<string, Reply & { value: Dict }>();
  let target = first;
  for (const entry of entries) {
    for (const args of piecesOf(entry, compress)) {
      const replies = await send(target, "cp.recv_chunked", args);
      for (const reply of replies) {
        const files = outcomes.get(reply.minion)?.value ?? new Map();
        outcomes.set(reply.minion, { ...reply, value: files.set(entry.destination, reply.value) });
      }
      const going = replies.filter(({ status }) => status === "succeeded").map(({ minion }) => minion);
      if (!going.length) return [...outcomes.values()];
      target = { type: "list", expression: going };
    }
  }
  return [...outcomes.values()];
}

export async function copy({ words, flags, load }: Invocation<typeof CP_FLAGS>): Promise<number> {
  const [written = "", ...sources] = words;
  const destination = sources.pop();
  if (!destination || !sources.length) throw new ExitError("Give a target, what to copy, and where to.", USAGE);
  const target = readTarget(written, flags);
  const intoFolder = (source: string): boolean =>
    sources.length > 1 ||
    destination.endsWith("/") ||
    fs.statSync(source, { throwIfNoEntry: false })?.isDirectory() === true;
  const entries = sources.flatMap((source) => [
    ...entriesOf(source, intoFolder(source) ? path.join(destination, path.basename(source)) : destination),
  ]);
  const whole = flags.chunked ? undefined : readWhole(sources, entries);
  const { config } = await load();
  const printer = createPrinter(flags, config);

  const replies = await withDaemon(config, (daemon) => {
    const send: Send = async (to, name, args) => {
      const heard: Reply[] = [];
      const onProgress = (news: cli.ExecNews): void => {
        if ("reply" in news) heard.push(judged({ ...news.reply, value: returnOf(news.reply) }));
      };
      const calls = [{ function: name, args, kwargs: new Map() }];
      const request = { calls, target: to, user: operator(), timeoutSeconds: flags.timeout || undefined };
      await daemon.call<typeof cli.exec>("cli.exec", request, { onProgress });
      return heard.sort((a, b) => (a.minion < b.minion ? -1 : 1));
    };
    return whole
      ? send(target, "cp.recv", [whole, destination])
      : sendPieces(send, target, entries, !flags.noCompression);
  });
  await printer.print(new Map(replies.map(({ minion, value }) => [minion, value])));
  return verdict(replies);
}
