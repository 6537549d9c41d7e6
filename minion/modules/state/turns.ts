// One state run at a time on a minion, across processes. Each run holds a ticket: a file named by its arrival.
import fs from "node:fs";
import path from "node:path";
import { ownFolder } from "../../../shared/config/config.ts";
import { codeOf, UserError } from "../../../shared/errors.ts";
import { type Context, perJob } from "../../../shared/functions/context.ts";
import { sleepUntil } from "../../../shared/functions/journal.ts";
import { readIfThere, replaceFile } from "../../../shared/host/atomic.ts";

interface Holder {
  readonly function: string;
  readonly jid: string;
  readonly pid: number;
  /** Tells the process from a later one with the same pid. */
  readonly birth: string;
  readonly started: string;
}

interface Ticket extends Holder {
  readonly name: string;
}

export interface Manners {
  /** Wait for the runs ahead: always, or if they are fewer than this. */
  readonly queue: boolean | number;
  /** Go ahead beside them. */
  readonly concurrent: boolean;
}

const POLL_MS = 50;

/** A run that another run starts, through `module.run` or a template, shares its turn. */
const turnsHeld = perJob(() => ({ count: 0 }));

const folderOf = ({ config }: Context): string => path.join(ownFolder(config, "run"), "state-runs");

/** The boot and the moment at which a process started; undefined if it has ended. */
function birthOf(pid: number): string | undefined {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const boot = readIfThere("/proc/sys/kernel/random/boot_id")?.toString().trim();
    return fields[0] === "Z" ? undefined : `${boot}:${fields[19]}`;
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ESRCH") return undefined;
    throw error;
  }
}

function readHolder(file: string): Holder | undefined {
  try {
    return JSON.parse(readIfThere(file)?.toString() ?? "") as Holder;
  } catch (error) {
    // It was given back just now, or a power cut left it empty.
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** In order of arrival. The tickets of dead processes are thrown away. */
function liveTickets(folder: string): Ticket[] {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => !name.startsWith(".")) : [];
  return names.sort().flatMap((name) => {
    const holder = readHolder(path.join(folder, name));
    if (holder && birthOf(holder.pid) === holder.birth) return [{ ...holder, name }];
    fs.rmSync(path.join(folder, name), { force: true });
    return [];
  });
}

function takeTicket(folder: string, holder: Holder): string {
  for (;;) {
    const name = `${String(process.hrtime.bigint()).padStart(20, "0")}-${holder.pid}`;
    replaceFile(path.join(folder, name), JSON.stringify(holder), { makeFolders: true });
    // A later arrival may have looked before this file was there, and be running: then go behind it.
    const now = String(process.hrtime.bigint()).padStart(20, "0");
    if (!liveTickets(folder).some((other) => other.name > name && other.name < now)) return name;
    fs.rmSync(path.join(folder, name));
  }
}

const describe = (ticket: Ticket): string =>
  `The function "${ticket.function}" is running as PID ${ticket.pid} and was started at ${ticket.started} ` +
  `with jid ${ticket.jid}. Pass queue=True to wait for it.`;

/** A sentence for each state run of another job that is running or queued. */
export const otherRuns = (context: Context): string[] =>
  liveTickets(folderOf(context))
    .filter(({ jid, pid }) => jid !== context.job.jid || pid !== process.pid)
    .map(describe);

/** `mark` changes whenever a state run begins or ends. */
export function stateActivity(context: Context): { isRunning: boolean; mark: string } {
  const isRunning = liveTickets(folderOf(context)).length > 0;
  return { isRunning, mark: String(fs.statSync(folderOf(context), { bigint: true, throwIfNoEntry: false })?.mtimeNs) };
}

async function waitForTurn(ahead: () => Ticket[], { job, log }: Context): Promise<void> {
  log.info(`Queued behind ${ahead().length} other state runs.`);
  while (ahead().length) {
    await sleepUntil(Date.now() + POLL_MS, job.stopping);
    if (job.stopping.aborted) throw new UserError("The job was cancelled while it waited for another state run.");
  }
}

/** Does `work` in this job's turn, or gives `refuse` a sentence for each run that is in its way. */
export async function inTurn<T>(
  context: Context,
  name: string,
  { queue, concurrent }: Manners,
  work: () => Promise<T>,
  refuse: (conflicts: string[]) => T,
): Promise<T> {
  const held = turnsHeld(context);
  if (held.count) return work();
  const [folder, { pid }] = [folderOf(context), process];
  const holder = {
    function: name,
    jid: context.job.jid,
    pid,
    birth: birthOf(pid) ?? "",
    started: new Date().toISOString(),
  };
  const ticket = takeTicket(folder, holder);
  const ahead = (): Ticket[] => liveTickets(folder).filter((other) => other.name < ticket);
  held.count++;
  try {
    const others = ahead();
    if (others.length && (queue === true || others.length < Number(queue))) await waitForTurn(ahead, context);
    else if (others.length && !concurrent) return refuse(others.map(describe));
    return await work();
  } finally {
    held.count--;
    fs.rmSync(path.join(folder, ticket), { force: true });
  }
}
