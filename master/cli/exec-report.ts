// Shows the returns of `master exec` as they come, and turns them into an exit status.
import type { Call, Reply } from "../../shared/functions/fleet.ts";
import { joinEntries, jsonEntry } from "../../shared/output/json.ts";
import type { Printer } from "../../shared/output/printer.ts";
import { defuse } from "../../shared/output/style.ts";
import { answered } from "../../shared/steps/causes.ts";
import { sortedEntries } from "../../shared/values/pprint.ts";
import { str } from "../../shared/values/repr.ts";
import { type Dict, isDict } from "../../shared/values/value.ts";
import { returnOf } from "../jobs/silence.ts";
import type { ExecNews } from "./cli.control.ts";

export interface ReportOptions {
  readonly static?: boolean;
  readonly verbose?: boolean;
  readonly showJid?: boolean;
  readonly summary?: boolean;
  readonly progress?: boolean;
  readonly hideTimeout?: boolean;
  /** Show why a minion could not be reached, in place of the usual words. */
  readonly saysWhy?: boolean;
}

const RULE = "-".repeat(43);

const complain = (text: string): void => void process.stderr.write(`${defuse(text)}\n`);
const names = (replies: readonly Reply[]): string =>
  replies
    .map(({ minion }) => minion)
    .sort()
    .join(" ");

/** With `entry`, the daemon has written its value as JSON. */
type Heard = Reply & { readonly entry?: Uint8Array };

/** Says so, and gives the exit status. */
export function noMatch(): number {
  complain("No minions matched the target. Nothing was sent.");
  return 2;
}

/** Says what went wrong, if anything did, and gives the exit status. */
export function verdict(replies: readonly Reply[], untouched: readonly string[] = []): number {
  if (!replies.length && !untouched.length) return noMatch();
  const failed = replies.filter(({ status }) => status === "failed");
  const silent = replies.filter((reply) => !answered(reply));
  if (failed.length) complain(`ERROR: Minions returned with non-zero exit code: ${names(failed)}`);
  if (silent.length) complain(`ERROR: Minions did not return: ${names(silent)}`);
  if (untouched.length) complain(`ERROR: The batch was halted. These minions were not touched: ${untouched.join(" ")}`);
  return failed.length || silent.length || untouched.length ? 1 : 0;
}

export class ExecReport {
  readonly #replies: Heard[] = [];
  /** Each job that has not ended, with the number of replies that it still owes. */
  readonly #open = new Map<string, number>();
  readonly #isDocs: boolean;
  #targeted = 0;
  #printing = Promise.resolve();

  constructor(
    private readonly printer: Printer,
    private readonly calls: readonly Call[],
    private readonly options: ReportOptions,
  ) {
    this.#isDocs = calls.length === 1 && calls[0]?.function === "sys.doc" && !printer.forScripts;
  }

  hear(news: ExecNews): void {
    if ("targeted" in news) this.#targeted = news.targeted;
    else if ("reply" in news) this.#hearReply({ ...news.reply, entry: news.entry });
    else {
      this.#open.set(news.jid, news.minions.length);
      const title = `Executing job with jid ${news.jid}\n${RULE}\n`;
      if (this.options.verbose || this.options.showJid) this.#remark(this.options.verbose ? title : `jid: ${news.jid}`);
    }
  }

  /** For a command that ends before its jobs do. */
  advice(): string {
    const lookUps = [...this.#open]
      .filter(([, owed]) => owed > 0)
      .map(([jid]) => `\n  master run jobs.lookup_jid ${jid}`);
    return lookUps.length ? `Minions that have the job carry on. For their returns:${lookUps.join("")}` : "";
  }

  /** As in Salt, a batch that failed exits with the highest status of its minions. */
  async finish(untouched: readonly string[], isBatch = false): Promise<number> {
    const sorted = this.#replies.toSorted((a, b) => (a.minion < b.minion ? -1 : 1));
    if (this.#isDocs) this.#showDocs();
    else if (this.options.static) this.#show(sorted);
    if (this.options.summary && this.#targeted) this.#remark(this.#summary(untouched));
    await this.#printing;
    const status = verdict(sorted, untouched);
    if (!status || !isBatch) return status;
    return Math.min(
      sorted.filter(answered).reduce((highest, { retcode }) => Math.max(highest, retcode), status),
      255,
    );
  }

  #hearReply(reply: Heard): void {
    const showsNow = !this.options.static && !this.#isDocs;
    // A return that has been shown is not kept: a large fleet's state results add up.
    const count = this.#replies.push(showsNow ? { ...reply, value: null, entry: undefined } : reply);
    this.#open.set(reply.jid, (this.#open.get(reply.jid) ?? 0) - 1);
    if (showsNow) this.#show([reply]);
    if (this.options.progress) this.#inTurn(() => complain(`${count}/${this.#targeted} done`));
  }

  #inTurn(print: () => void | Promise<void>): void {
    this.#printing = this.#printing.then(print);
  }

  #remark(text: string): void {
    this.#inTurn(() => (this.printer.forScripts ? complain(text) : this.printer.write(text)));
  }

  #show(replies: readonly Heard[]): void {
    const shown = this.options.hideTimeout ? replies.filter(answered) : replies;
    if (!shown.length && !this.options.static) return;
    const isExplained = ({ status }: Reply): boolean => status === "unreachable" && this.options.saysWhy === true;
    const data: Dict = new Map(shown.map((one) => [one.minion, isExplained(one) ? one.value : returnOf(one)]));
    const { json, send } = this.printer;
    if (json) {
      const entries = shown.map(({ minion, entry }) => entry ?? jsonEntry(minion, data.get(minion) ?? null, json));
      this.#inTurn(() => send(joinEntries(entries, json)));
      return;
    }
    const output = shown.some(answered) ? shown.find((reply) => reply.output)?.output : "no_return";
    const retcode = Number(shown.some(({ status }) => status !== "succeeded"));
    this.#inTurn(() => this.printer.print(data, { output, retcode, kwargs: this.calls[0]?.kwargs }));
  }

  /** Minions mostly agree, so each function is shown once. */
  #showDocs(): void {
    const docs: Dict = new Map();
    for (const reply of this.#replies) {
      if (isDict(reply.value)) for (const [name, text] of reply.value) docs.set(name, text);
      else this.#show([reply]);
    }
    for (const [name, text] of sortedEntries(docs)) this.#remark(defuse(`${str(name)}:\n${str(text)}\n`));
  }

  #summary(untouched: readonly string[]): string {
    const having = (...statuses: Reply["status"][]): Reply[] =>
      this.#replies.filter(({ status }) => statuses.includes(status));
    const named = Object.entries({
      "not connected": having("unreachable"),
      "not responding": having("timed out", "lost"),
      "with failures": having("failed"),
    }).filter(([, replies]) => this.options.verbose && replies.length);
    return [
      `\n\n${RULE}\nSummary\n${RULE}`,
      `# of minions targeted: ${this.#targeted}`,
      `# of minions returned: ${having("succeeded", "failed").length}`,
      `# of minions that did not return: ${having("unreachable", "timed out", "lost").length}`,
      `# of minions with errors: ${having("failed").length}`,
      ...(untouched.length ? [`# of minions not touched: ${untouched.length}`] : []),
      ...named.map(([label, replies]) => `Minions ${label}: ${names(replies)}`),
      RULE,
    ].join("\n");
  }
}
