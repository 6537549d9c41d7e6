// The option `event_return`. It reads the bus by cursor, so a slow returner holds back nothing else.
import { messageOf, UserError } from "../../shared/errors.ts";
import { exec } from "../../shared/host/exec.ts";
import { checkReturners } from "../../shared/returners/request.ts";
import type { Sender } from "../../shared/returners/returner.ts";
import { eventReturnOptions, type ReturnerName } from "../../shared/returners/returners.options.ts";
import { fnmatch } from "../../shared/values/fnmatch.ts";
import { type Dict, toDict } from "../../shared/values/value.ts";
import type { Master } from "../services.ts";

const LARGEST_BATCH = 500;

async function forward(names: readonly ReturnerName[], master: Master): Promise<void> {
  const { bus, config, log, stopping } = master;
  const { event_return_whitelist: only, event_return_blacklist: never } = eventReturnOptions.read(config);
  const events = bus.follow({ own: true }, stopping);
  const { send } = await import("../../shared/returners/send.ts");
  const sender = (): Sender => ({
    config: master.config,
    log,
    exec,
    grains: new Map(),
    option: async (key) => master.config.written.get(key) ?? null,
  });
  const waiting: Dict[] = [];
  let sending: Promise<void> | undefined;
  async function drain(): Promise<void> {
    for (let batch = waiting.splice(0); batch.length; batch = waiting.splice(0)) {
      await Promise.all(names.map((name) => send(name, batch, sender())));
    }
    sending = undefined;
  }
  for await (const { tag, data } of events) {
    const matches = (glob: string): boolean => fnmatch(tag, glob);
    if ((only.length && !only.some(matches)) || never.some(matches)) continue;
    waiting.push(toDict({ tag, data }));
    sending ??= drain();
    if (waiting.length >= LARGEST_BATCH) await sending;
  }
}

export function startEventReturn(master: Master): void {
  const { config, log, stopping } = master;
  const names = checkReturners({ names: eventReturnOptions.read(config).event_return });
  if (names.includes("slack")) {
    throw new UserError("The returner slack takes no events. Use slack_webhook.", config.places.get("event_return"));
  }
  if (!names.length) return;
  forward(names, master).catch(
    (error) => stopping.aborted || log.error(`event_return has stopped: ${messageOf(error)}`),
  );
}
