// `master reactions ...`.
import type { Invocation } from "../../shared/cli/command.ts";
import { reactionOf } from "../../shared/functions/reacting.ts";
import { argumentList } from "../../shared/functions/secrets.ts";
import { createPrinter, type OUTPUT_FLAGS, type Printer } from "../../shared/output/printer.ts";
import { type Colour, defuse, paint, type Style } from "../../shared/output/style.ts";
import { str } from "../../shared/values/repr.ts";
import { type Data, toValue } from "../../shared/values/value.ts";
import type { ReactionSummary } from "../reactor/reaction.ts";
import type * as reactions from "../reactor/reactions.control.ts";
import type { ShownAction, ShownReaction } from "../reactor/shown.ts";
import type { ReactionStatus } from "../store/schema/reactions.ts";
import { operator, withDaemon } from "./daemon.ts";
import type { LIST_FLAGS, REPLAY_FLAGS } from "./events.command.ts";
import { asJson, eventData } from "./events.ts";
import { clock, duration, stamp, table } from "./runs-format.ts";

const DEFAULT_LIMIT = 20;

const COLOURS: Record<ReactionStatus, Colour> = {
  waiting: "blue",
  running: "boldBlue",
  succeeded: "green",
  empty: "green",
  failed: "boldRed",
  lost: "boldRed",
  braked: "boldYellow",
};

const summaryData = ({ id, tag, sender, source, status, started, ended }: ReactionSummary): Record<string, Data> => ({
  ...{ id, tag, source, status },
  sender: sender ?? null,
  started: stamp(started),
  ended: stamp(ended),
});

const actionData = ({ id, kind, call, target, jid, status, comment }: ShownAction): Data => ({
  id,
  function: `${kind}.${call.function}`,
  arg: argumentList(call),
  tgt: target?.expression,
  tgt_type: target?.type,
  jid,
  status,
  comment: comment ?? "",
});

const reactionData = (reaction: ShownReaction): Data => ({
  ...summaryData(reaction),
  event: eventData(reaction.event),
  cause: reactionOf(reaction.event.user) ?? null,
  replay_of: reaction.event.replay?.of ?? null,
  errors: reaction.plan?.errors ?? [],
  warnings: reaction.plan?.warnings ?? [],
  actions: reaction.actions.map(actionData),
});

function actionLines({ id, kind, call, target, jid, isRun, status, comment }: ShownAction, style: Style): string[] {
  const written = [
    ...call.args.map((one) => asJson(one)),
    ...[...call.kwargs].map(([key, one]) => `${str(key)}=${asJson(one)}`),
  ];
  const more = isRun ? `master runs show ${jid}` : `master run jobs.lookup_jid ${jid}`;
  const below = [
    [`${kind}.${call.function}`, ...written, ...(target ? ["on", str(target.expression)] : [])].join(" "),
    ...(comment ? [comment] : []),
    ...(status === "braked" || status === "waiting" ? [] : [more]),
  ];
  return [`${defuse(id)}: ${paint(style, COLOURS[status], status)}`, ...below.map((line) => `    ${defuse(line)}`)];
}

function describe(
  { id, tag, sender, source, status, started, event, plan, actions }: ShownReaction,
  style: Style,
): string {
  const cause = reactionOf(event.user);
  const facts = [
    ["Event", `${tag}${sender ? `, from ${sender}` : ""}`],
    ["Data", asJson(event.data)],
    ["File", source],
    ["Started", clock(started, true)],
    ...(cause ? [["Cause", `reaction ${cause}`]] : []),
    ...(event.replay ? [["Replay", `of ${event.replay.of}, by ${event.replay.by}`]] : []),
  ];
  return [
    `Reaction ${id}: ${paint(style, COLOURS[status], status)}`,
    ...facts.map(([name = "", text = ""]) => `  ${name.padEnd(8)} ${defuse(text)}`),
    "",
    ...(plan?.errors ?? []).map((line) => paint(style, "red", line)),
    ...(plan?.warnings ?? []).map((line) => paint(style, "boldYellow", line)),
    ...(status === "empty" ? ["The file asked for nothing."] : actions.flatMap((action) => actionLines(action, style))),
  ].join("\n");
}

async function print(reaction: ShownReaction, printer: Printer, asData: boolean): Promise<void> {
  if (asData) await printer.print(toValue(reactionData(reaction)));
  else printer.write(describe(reaction, printer).trimEnd());
}

export async function list({ words: [tag], flags, load }: Invocation<typeof LIST_FLAGS>): Promise<void> {
  const { config } = await load();
  const printer = createPrinter(flags, config);
  const filter = { tag, status: flags.status, limit: Math.max(0, flags.limit ?? DEFAULT_LIMIT) };
  const all = await withDaemon(config, (daemon) => daemon.call<typeof reactions.list>("reactions.list", filter));
  if (flags.out) return printer.print(toValue(all.map(summaryData)));
  const rows = all.map(({ id, status, started, ended = Date.now(), tag: fired, source }) =>
    [id, status, clock(started, true), duration(ended - started), fired, source].map((cell) => defuse(cell)),
  );
  const none = "There are no such reactions. 'master run reactor.list' shows the rules.";
  printer.write(rows.length ? table([["ID", "STATUS", "STARTED", "TOOK", "EVENT", "FILE"], ...rows]) : none);
}

export async function show({ words: [id = ""], flags, load }: Invocation<typeof OUTPUT_FLAGS>): Promise<void> {
  const { config } = await load();
  const printer = createPrinter(flags, config);
  const reaction = await withDaemon(config, (daemon) => daemon.call<typeof reactions.show>("reactions.show", { id }));
  await print(reaction, printer, flags.out !== undefined);
}

export async function replay({ words: [of = ""], flags, load }: Invocation<typeof REPLAY_FLAGS>): Promise<number> {
  const { config } = await load();
  const printer = createPrinter(flags, config);
  const request = { id: of, user: operator() };
  const id = await withDaemon(config, (daemon) => daemon.call<typeof reactions.replay>("reactions.replay", request));
  if (flags.detach) {
    printer.write(id);
    return 0;
  }
  const reaction = await withDaemon(
    config,
    (daemon) => daemon.call<typeof reactions.show>("reactions.show", { id, wait: true }),
    () => `The reaction goes on: master reactions show ${id}`,
  );
  await print(reaction, printer, flags.out !== undefined);
  return Number(reaction.status !== "succeeded" && reaction.status !== "empty");
}
