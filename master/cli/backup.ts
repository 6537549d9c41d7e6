// `master backup`, `master restore` and `master store migrate`.
import { ExitError, type Invocation, USAGE } from "../../shared/cli/command.ts";
import type { Config } from "../../shared/config/config.ts";
import { codeOf, messageOf, UserError } from "../../shared/errors.ts";
import { defuse } from "../../shared/output/style.ts";
import { backUp } from "../backup/backup.ts";
import { type Counts, total } from "../backup/contents.ts";
import { readBackup } from "../backup/file.ts";
import { prepareFolder, refuseOtherMasters, withMasterAside } from "../backup/live-master.ts";
import { isDamage, type Restored, restore } from "../backup/restore.ts";
import { withSnapshot } from "../backup/snapshot.ts";
import { counted } from "../check/wording.ts";
import { isServing, storePlace } from "../daemon/claim-store.ts";
import { storeNameOf } from "../store/open.ts";
import { describeUrl, postgresUrl } from "../store/postgres/url.ts";
import { storeFileIn } from "../store/sqlite.ts";
import type { RESTORE_FLAGS } from "./backup.command.ts";
import { confirmed } from "./keys.ts";

const MOST_NAMES = 20;

const say = (...lines: string[]): void => void process.stdout.write(`${defuse(lines.join("\n"))}\n`);

function summary(counts: Counts): string {
  const parts = ["key", "job", "run", "event"].map((noun) => counted(counts[`${noun}s`] ?? 0, noun));
  return `${counted(total(counts), "row")}: ${parts.join(", ")}`;
}

const named = (names: readonly string[]): string =>
  names.slice(0, MOST_NAMES).join(", ") + (names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : "");

/** Ending by a signal would leave a draft behind. */
function exitOnSignals(): void {
  process.once("SIGINT", () => process.exit(130)).once("SIGTERM", () => process.exit(143));
}

/** An engine's own error, such as a full disk or a missing grant, is no fault of ours. */
export function explainStoreError(error: unknown): never {
  if (!/^(SQLITE_\w+|[\dA-DF-Z][\dA-Z]{4})$/.test(codeOf(error) ?? "")) throw error;
  throw new UserError(`The database said: ${messageOf(error)}. Nothing was changed.`);
}

export async function backup({ words: [file = ""], load }: Invocation): Promise<void> {
  const place = storePlace((await load()).config);
  exitOnSignals();
  const counts = await backUp(place, file);
  say(
    `Backed up ${storeNameOf(place)} to ${file} (${summary(counts)}).`,
    "The file holds secrets: the master's private keys, and all that they protect. Only its owner can read it.",
  );
}

/** What a restore would replace, or nothing if there is nothing to lose. */
async function describePresent(config: Config): Promise<string | undefined> {
  const [place, isLive] = [storePlace(config), await isServing(config)];
  const pause = isLive ? " The master stops serving meanwhile." : "";
  return withSnapshot(place, async (snapshot) => {
    if (!snapshot) return undefined;
    await refuseOtherMasters(config, snapshot);
    if (snapshot.isEmpty && !isLive) return undefined;
    const runs = await snapshot.db.selectFrom("runs").select("id").where("status", "=", "running").execute();
    const cut = runs.length ? ` These runs are cut off where they are: ${named(runs.map(({ id }) => id))}.` : "";
    return `${snapshot.name} (${summary(snapshot.counts)}).${pause}${cut}`;
  }).catch((error) => {
    if (place.postgres || !isDamage(error)) throw error;
    return `${storeNameOf(place)}, which is damaged.${pause}`;
  });
}

function consequences(restored: Restored): string[] {
  const { kept, unfinished, acceptedAgain, noLongerAccepted, tokensBack, newFingerprint } = restored;
  const { runs, jobs, reactions } = unfinished;
  const lines = [
    kept && `What was there before is in ${kept}`,
    jobs + reactions > 0 &&
      `Unfinished in the backup, and now lost and not repeated: ${counted(jobs, "job")} and ${counted(reactions, "reaction")}.`,
    runs.length > 0 &&
      `These runs were unfinished in the backup, and are now failed: ${named(runs)}. They may have got further since. ` +
        "Check their nodes before 'master runs resume', which would do such steps again.",
    acceptedAgain.length > 0 &&
      `These keys were not accepted before the restore, and now are: ${named(acceptedAgain)}.`,
    noLongerAccepted.length > 0 && `These keys are no longer accepted: ${named(noLongerAccepted)}.`,
    tokensBack.length > 0 &&
      `These API tokens are back, even if they were revoked: ${named(tokensBack)}. See 'master api-tokens list'.`,
    newFingerprint && `The master's fingerprint is now ${newFingerprint}`,
  ];
  return lines.filter((line): line is string => Boolean(line));
}

export async function restoreFile({
  words: [file = ""],
  flags,
  load,
}: Invocation<typeof RESTORE_FLAGS>): Promise<void> {
  const { config } = await load();
  const contents = readBackup(file);
  const about = `the backup of ${new Date(contents.made).toISOString()} (${summary(contents.counts)})`;
  prepareFolder(config);
  const present = await describePresent(config);
  if (present && !flags.yes) {
    process.stderr.write(`This puts ${about} in place of ${defuse(present)}\n`);
    if (!(await confirmed(false))) throw new UserError("Nothing was changed.");
  }
  exitOnSignals();
  const { result, isBack } = await withMasterAside(config, () => restore(config, contents));
  say(`Restored ${about} to ${storeNameOf(storePlace(config))}.`, ...consequences(result));
  if (isBack === false) throw new UserError("The master has not started again. Its log says why.");
  say(isBack ? "The master is serving again." : "Start the master with 'master serve'.");
}

export async function migrate({ words: [given], load }: Invocation): Promise<void> {
  const { config } = await load();
  const place = storePlace(config);
  const target = given === undefined ? place.postgres : postgresUrl(given);
  if (!target) throw new ExitError("Give a postgres:// URL, here or in the master's option 'store'.", USAGE);
  prepareFolder(config);
  const counts = await (await import("../backup/move.ts")).moveToPostgres(config, target);
  const [file, isSet] = [storeFileIn(place.data), target.href === place.postgres?.href];
  say(
    `Copied ${file} to ${describeUrl(target)}, and every table's count agrees (${summary(counts)}).`,
    `Next, ${isSet ? "" : "set the master's option 'store' to that URL, and "}start the master. It takes up unfinished work.`,
    "The SQLite file is as it was. Do not start a master on it once the new store has been used: it would do that work again.",
  );
}
