// The masters that a restore or a move must not work under.
import fs from "node:fs";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import { poll } from "../../shared/host/poll.ts";
import { LinkClosedError } from "../../shared/protocol/peer.ts";
import { homeOf, otherMasters } from "../cluster/members.ts";
import { connectControl, MasterNotRunningError } from "../control/client.ts";
import { isServing } from "../daemon/claim-store.ts";
import type { standAside } from "./restore.control.ts";
import type { Snapshot } from "./snapshot.ts";
import { withRestoreLock } from "./stand-aside.ts";

const BACK_SECONDS = 120;

/** Files that another user wrote there would lock the master out. */
export function prepareFolder(config: Config): void {
  const folder = ownFolder(config, "data");
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { uid } = fs.statSync(folder);
  if (uid !== process.getuid?.())
    throw new UserError(`${folder} belongs to uid ${uid}. Run this as the master's user.`);
}

export async function refuseOtherMasters(config: Config, { db, version, name }: Snapshot): Promise<void> {
  const names = version < 2 || !name.startsWith("postgres:") ? [] : await otherMasters(db, homeOf(config));
  if (!names.length) return;
  throw new UserError(
    `Other masters are running on ${name}: ${names.join(", ")}. Stop them first. Nothing was changed. ` +
      "One that has crashed counts until its cluster_lease runs out.",
  );
}

/** Says whether a master was serving. */
async function askToStandAside(config: Config): Promise<boolean> {
  try {
    const daemon = await connectControl(config);
    await daemon.call<typeof standAside>("restore.standAside", {}).finally(() => daemon.close());
  } catch (error) {
    if (error instanceof MasterNotRunningError) return false;
    if (!(error instanceof LinkClosedError)) throw error;
  }
  return true;
}

/** A master that is running stops serving for the time of `work`. `isBack` is undefined if there was none. */
export async function withMasterAside<T>(
  config: Config,
  work: () => Promise<T>,
): Promise<{ result: T; isBack?: boolean }> {
  let wasServing = false;
  const whenBack = async (): Promise<boolean | undefined> =>
    wasServing ? poll(() => isServing(config), Boolean, { seconds: BACK_SECONDS, intervalSeconds: 0.05 }) : undefined;
  try {
    const result = await withRestoreLock(config, async () => {
      wasServing = await askToStandAside(config);
      return work();
    });
    return { result, isBack: await whenBack() };
  } catch (error) {
    await whenBack();
    throw error;
  }
}
