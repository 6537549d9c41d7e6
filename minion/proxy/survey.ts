// Asks a device for its grains. It runs in a worker or in `minion call`, never in the daemon.
import { UserError } from "../../shared/errors.ts";
import { call } from "../../shared/functions/call.ts";
import type { Context } from "../../shared/functions/context.ts";
import { replaceFile } from "../../shared/host/atomic.ts";
import { toJson } from "../../shared/values/json.ts";
import { isDict, typeName } from "../../shared/values/value.ts";
import { deviceOf } from "./device.ts";
import { deviceGrainsFile } from "./grains.ts";
import { proxySettings } from "./settings.ts";
import { proxyTypes } from "./types.ts";

export async function survey(context: Context): Promise<void> {
  const { type } = await proxySettings(context);
  if (!proxyTypes.has(type)) await call(context, "saltutil.sync_all", [], { refresh: false });
  const device = await deviceOf(context);
  const found = (device.has("grains") ? (await device.call("grains")).value : null) ?? new Map();
  if (!isDict(found)) throw new UserError(`The device's grains must be a mapping, not a ${typeName(found)}.`);
  const text = toJson(new Map([...found, ["proxytype", device.type]]));
  replaceFile(deviceGrainsFile(context.config), text, { mode: 0o600, makeFolders: true });
}
