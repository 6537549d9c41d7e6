// `master keys token`.
import { ExitError, type Invocation, USAGE } from "../../shared/cli/command.ts";
import type { Config } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import { minionBinary } from "../../shared/host/executable.ts";
import { createPrinter, type Printer } from "../../shared/output/printer.ts";
import { shellQuote } from "../../shared/values/shell-words.ts";
import { type Dict, toDict } from "../../shared/values/value.ts";
import { binaryOptions } from "../binary.options.ts";
import { digestOf, installWords, joinLine } from "../keys/join-line.ts";
import { describeLabels, parseLabels } from "../keys/labels.ts";
import type * as control from "../keys/tokens.control.ts";
import { endOf, type JoinToken } from "../keys/tokens.ts";
import { publicAddress } from "../public-address.ts";
import { operator, withDaemon } from "./daemon.ts";
import type { TOKEN_FLAGS } from "./enrol.command.ts";
import { columns } from "./keys.ts";

type TokenFlags = Invocation<typeof TOKEN_FLAGS>["flags"];

export const timeOf = (ms: number): string => new Date(ms).toISOString().replace(/\.\d+/, "");

const asData = (token: JoinToken): Dict =>
  toDict({
    ...{ name: token.name, status: endOf(token) ?? "good", uses: token.uses, used: token.used },
    ...{ expires: timeOf(token.expires), id: token.ids, labels: new Map(token.labels), user: token.user },
  });

/** The digest of the minion that the master hands out, or why there is none. */
async function handedOut(config: Config): Promise<string | UserError> {
  try {
    return await digestOf(minionBinary(binaryOptions.read(config).minion_binary));
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  }
}

async function create(config: Config, printer: Printer, flags: TokenFlags): Promise<void> {
  const master = publicAddress(config, flags.master);
  const request = {
    ttlSeconds: flags.ttl ?? 3600,
    uses: flags.uses ?? 1,
    ids: flags.id,
    labels: parseLabels(flags.label),
  };
  const sha256 = await handedOut(config);
  const made = await withDaemon(config, (daemon) =>
    daemon.call<typeof control.create>("tokens.create", { ...request, user: operator() }),
  );
  const { token, fingerprint } = made;
  const install = ["minion", ...installWords({ master, fingerprint, token })].map(shellQuote).join(" ");
  const line = typeof sha256 === "string" ? joinLine({ master, fingerprint, token }, sha256) : null;
  if (sha256 instanceof UserError)
    process.stderr.write(`Servers cannot fetch the minion from here. ${sha256.message}\n`);
  if (printer.chosen)
    return printer.print(new Map([...asData(made), ...toDict({ token, fingerprint, master, install, line })]));
  const whom = `${made.uses} minion${made.uses > 1 ? "s" : ""}${made.ids === "*" ? "" : ` named ${made.ids}`}`;
  const labels = made.labels.size ? `, with the labels ${describeLabels(made.labels)}` : "";
  const paragraphs = [
    `The token ${made.name} accepts ${whom} until ${timeOf(made.expires)}${labels}. It is shown only now.`,
    ...(line ? ["On a new server, run as root:", line] : []),
    ...["On a server that has the minion already, run as root:", install],
  ];
  printer.write(paragraphs.join("\n\n"));
}

async function list(config: Config, printer: Printer): Promise<void> {
  const tokens = await withDaemon(config, (daemon) => daemon.call<typeof control.list>("tokens.list", {}));
  if (printer.chosen) return printer.print(tokens.map(asData));
  const rows = tokens.map((token) => [
    ...[token.name, endOf(token) ?? "good", `${token.used}/${token.uses}`, timeOf(token.expires)],
    ...[token.ids, token.user, describeLabels(token.labels)],
  ]);
  const head = ["NAME", "STATUS", "USED", "EXPIRES", "IDS", "MADE BY", "LABELS"];
  printer.write(rows.length ? columns([head, ...rows]) : "There are no tokens.");
}

function revoke(config: Config, printer: Printer, tokens: readonly string[]): Promise<void> {
  return withDaemon(config, async (daemon) => {
    const unknown: string[] = [];
    for (const token of tokens.map((whole) => whole.replace(/\..*/s, ""))) {
      if (await daemon.call<typeof control.revoke>("tokens.revoke", { token }))
        printer.write(`Token ${token} revoked.`);
      else unknown.push(token);
    }
    if (unknown.length) throw new UserError(`There is no token ${unknown.join(" or ")}. See 'master keys token list'.`);
  });
}

export async function runToken({ words, flags, load }: Invocation<typeof TOKEN_FLAGS>): Promise<void> {
  const [action, ...names] = words;
  const isKnown = action === "revoke" ? names.length > 0 : !names.length && (action ?? "list") === "list";
  if (!isKnown) throw new ExitError("Give no word to make a token, or 'list', or 'revoke NAME...'.", USAGE);
  if (action && [flags.ttl, flags.uses, flags.id, flags.master, ...flags.label].some((one) => one !== undefined)) {
    throw new ExitError(`--ttl, --uses, --id, --label and --master are for a new token, not for '${action}'.`, USAGE);
  }
  const { config } = await load();
  const printer = createPrinter(flags, config);
  if (action === "revoke") return revoke(config, printer, names);
  return action === "list" ? list(config, printer) : create(config, printer, flags);
}
