import type { Config } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import type { Logger } from "../../shared/host/log.ts";
import type { Data, Value } from "../../shared/values/value.ts";

/** Tags that readers take as the master's word. */
const MASTERS =
  /^(salt\/(auth|key|job|runs?|wheel|presence|cloud|event|fileserver|reactors?|master|stats|queue)(\/|$)|minion_start$|\d{20}$)/;

/** Tags whose next part names a minion. */
const NAMING = /^(?:salt\/(?:minion|beacon|state_result)|minion\/refresh)\/([^/]*)/;

const PROGRESS = /^salt\/job\/\d{20}\/prog\/([^/]+)\/\d+$/;

/** Whether a minion may fire a tag: any but the master's own and those that name another minion. */
export function mayFire(minion: string, tag: string): boolean {
  if (/^salt\/minion\/.*\/start$/.test(tag)) return false;
  const named = PROGRESS.exec(tag) ?? NAMING.exec(tag);
  return named ? named[1] === minion : !MASTERS.test(tag);
}

/** Where the API is on, a reaction takes such a tag as proof of the webhook's secret. Elsewhere it is a free one. */
const isWebhook = (tag: string, { written }: Config): boolean =>
  /^salt\/netapi(\/|$)/.test(tag) && Boolean(written.get("rest_cherrypy"));

export function checkTag(minion: string, tag: string, { config, log }: { config: Config; log: Logger }): void {
  if (mayFire(minion, tag) && !isWebhook(tag, config)) return;
  log.warning(`${minion} tried to fire ${JSON.stringify(tag)}, a tag that is not its own.`);
  throw new UserError(`The tag '${tag}' belongs to the master or to another minion. Choose one of your own.`);
}

/** Salt's shape for an event from a minion. */
export const wrapped = (id: string, tag: string, data: Value): Record<string, Data> => ({
  id,
  cmd: "_minion_event",
  pretag: null,
  tag,
  data,
});
