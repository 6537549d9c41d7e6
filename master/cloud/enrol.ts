// How a new instance becomes a minion.
import { UserError } from "../../shared/errors.ts";
import { type Context, perJob } from "../../shared/functions/context.ts";
import type { Enrolling } from "../../shared/functions/fleet.ts";
import { journalOf } from "../../shared/functions/journal.ts";
import { minionBinary } from "../../shared/host/executable.ts";
import { poll } from "../../shared/host/poll.ts";
import { dumpYaml } from "../../shared/render/yaml/dump.ts";
import { fleetOf } from "../../shared/steps/local-fleet.ts";
import { merge } from "../../shared/values/merge.ts";
import { str } from "../../shared/values/repr.ts";
import { shellQuote } from "../../shared/values/shell-words.ts";
import { asList, type Dict, toDict } from "../../shared/values/value.ts";
import { binaryOptions } from "../binary.options.ts";
import { digestOf, type Invitation, installWords, joinLine } from "../keys/join-line.ts";
import { publicAddress } from "../public-address.ts";
import type { Account } from "./accounts.ts";
import type { Enrolment } from "./provider.ts";
import type { WantedMinion } from "./wanted.ts";

const TOKEN_SECONDS = 3600;
const OPTIONS_FOLDER = "/etc/salt/minion.d";

export function enrollingOf({ fleet }: Context): Enrolling {
  if (!fleet?.enrolling) throw new UserError("Only a master can enrol an instance's minion, or delete its key.");
  return fleet.enrolling;
}

/** The provider's name, as the value of a minion's label. */
export const originOf = ({ name }: Account): string => name.replace(/[^\w.-]/g, "_");

/** The digest of the minion that the master hands out, or why there is none. */
const handedOut = perJob(async ({ config }): Promise<string | UserError> => {
  try {
    return await digestOf(minionBinary(binaryOptions.read(config).minion_binary));
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  }
});

function scriptOf(invitation: Invitation, id: string, options: Dict, sha256: string | undefined): string {
  const install = sha256
    ? joinLine(invitation, sha256)
    : ["minion", ...installWords(invitation)].map(shellQuote).join(" ");
  const yaml = shellQuote(dumpYaml(options, { style: "block" }));
  const configure = [`mkdir -p ${OPTIONS_FOLDER}`, `printf '%s\\n' ${yaml} >${OPTIONS_FOLDER}/cloud.conf`];
  // Some clouds run it at every boot, when its token is long spent.
  const done = "/var/lib/saltern/enrolled";
  const steps = [...(options.size ? configure : []), `${install} --id ${shellQuote(id)}`];
  return [
    "#!/bin/sh",
    "set -e",
    `[ ! -e ${done} ] || exit 0`,
    ...steps,
    "mkdir -p /var/lib/saltern",
    `touch ${done}`,
    "",
  ].join("\n");
}

export interface Invited {
  readonly enrolment: Enrolment;
  readonly warnings: string[];
}

export async function invite(
  context: Context,
  account: Account,
  { id, isFresh }: { id: string; isFresh: boolean },
  minion: WantedMinion,
): Promise<Invited> {
  const layers = [account.minion, minion.options, minion.grains && toDict({ grains: minion.grains })];
  const options = layers.reduce<Dict>((all, one) => merge(all, one ?? new Map(), { strategy: "recurse" }), new Map());
  if (str(options.get("id") ?? id) !== id) throw new UserError("A minion's id is its instance's name: leave 'id' out.");
  const [given] = asList(options.get("master")).map(str);
  const port =
    options.has("master_port") && given && !given.includes(":") ? `:${str(options.get("master_port") ?? "")}` : "";
  const master = publicAddress(context.config, given && given + port);
  const { token, fingerprint } = await enrollingOf(context).invite({
    ...{ id, isFresh, origin: originOf(account), labels: minion.labels ?? new Map() },
    ttlSeconds: Math.max(TOKEN_SECONDS, minion.waitSeconds ?? 0),
  });
  const whole = new Map([...options, ...toDict({ id, master_finger: fingerprint })]);
  if (account.provider.startsMinions) return { enrolment: { script: "", options: whole, token }, warnings: [] };
  for (const own of ["id", "master", "master_port", "master_finger"]) options.delete(own);
  const digest = await handedOut(context);
  const script = scriptOf({ master, fingerprint, token }, id, options, typeof digest === "string" ? digest : undefined);
  const warnings = typeof digest === "string" ? [] : [`It joins only if its image has the minion. ${digest.message}`];
  return { enrolment: { script, options: whole, token }, warnings };
}

/** Gives the complaint if the minion does not come. The deadline outlives a restart of the master. */
export async function awaitMinion(context: Context, id: string, seconds: number): Promise<string | undefined> {
  const isConnected = async (): Promise<boolean> => (await fleetOf(context).presence([id]))[0]?.connected ?? false;
  if (await isConnected()) return undefined;
  const { stopping } = context.job;
  journalOf(context).tell({ kind: "line", text: `Waiting for the minion ${id}.` });
  const deadline = await journalOf(context).deadline("minion", seconds);
  const patience = { seconds: (deadline - Date.now()) / 1000, intervalSeconds: 0.25 };
  if (await poll(isConnected, (connected) => connected || stopping.aborted, patience)) return undefined;
  if (stopping.aborted) return `The run was cancelled before the minion ${id} had connected.`;
  return `The minion ${id} did not connect within ${seconds} s. Can it reach the master? See its start-up log.`;
}
