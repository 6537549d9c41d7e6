// How an upgrade ended, and telling the master.
import fs from "node:fs";
import type { Config } from "../../shared/config/config.ts";
import { messageOf } from "../../shared/errors.ts";
import type { Logger } from "../../shared/host/log.ts";
import { upgradeTag } from "../../shared/protocol/upgrade.ts";
import { toDict } from "../../shared/values/value.ts";
import type { AskMaster } from "../daemon/link.ts";
import { discardCandidate, readUpgrade, recordFile, type Upgrade, writeUpgrade } from "./record.ts";

/** Never throws: with a full disk, the minion must still come back. */
export function conclude(config: Config, log: Logger, upgrade: Upgrade, failure?: string): void {
  const comment = failure ? `Rolled back. ${failure}` : `Upgraded to ${upgrade.version}.`;
  (failure ? log.error : log.info)(`Job ${upgrade.jid}: ${comment}`);
  try {
    discardCandidate(upgrade.candidate);
    writeUpgrade(config, { ...upgrade, outcome: { result: !failure, comment } });
  } catch (error) {
    log.error(`The end of the upgrade could not be noted: ${messageOf(error)}`);
  }
}

/** For a daemon that starts and finds an upgrade that nobody is watching. The installed file says how far it got. */
export async function concludeInterrupted(config: Config, log: Logger, upgrade: Upgrade): Promise<void> {
  const { hashFile } = await import("../../shared/files/hash.ts");
  const isInstalled = (await hashFile(upgrade.installed).catch(() => "")) === upgrade.sha256;
  const failure = "The minion or its machine restarted before the new binary had connected.";
  conclude(config, log, upgrade, isInstalled ? undefined : failure);
}

/** What fails here is tried again on the next link. */
export async function reportOutcome(config: Config, log: Logger, ask: AskMaster): Promise<void> {
  const upgrade = readUpgrade(config);
  if (!upgrade?.outcome) return;
  const { jid, version, sha256, outcome } = upgrade;
  try {
    await ask("event", { tag: upgradeTag(config.id), data: toDict({ jid, version, sha256, ...outcome }) });
    if (readUpgrade(config)?.jid === jid) fs.rmSync(recordFile(config));
  } catch (error) {
    log.warning(`The master has not heard how the upgrade ended: ${messageOf(error)}`);
  }
}
