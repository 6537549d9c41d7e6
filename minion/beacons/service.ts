import fs from "node:fs";
import { type Bound, dict, flag, number, optional, text } from "../../shared/functions/args.ts";
import { bind } from "../../shared/functions/bind.ts";
import { call } from "../../shared/functions/call.ts";
import { str } from "../../shared/values/repr.ts";
import { type Data, equal, truthy, type Value } from "../../shared/values/value.ts";
import { defineBeacon } from "./beacon.ts";
import { mergedItems } from "./settings.ts";

const SERVICE = {
  onchangeonly: optional(flag("Fire only when it starts or stops."), false),
  emitatstartup: optional(flag("With `onchangeonly`, fire at the first look too."), true),
  delay: optional(number("With `onchangeonly`, fire once the change has lasted so many seconds."), 0),
  uncleanshutdown: optional(text("A file, such as a pid file, that a clean stop removes.")),
};

/** Gives the way to tell whether a status is to be reported. */
function judge({ onchangeonly, emitatstartup, delay }: Bound<typeof SERVICE>): (running: Value) => boolean {
  let last: Value | undefined;
  let changedAt: number | undefined;
  return (running) => {
    if (last === undefined ? emitatstartup : !equal(last, running)) changedAt = performance.now();
    last = running;
    const isDue = changedAt !== undefined && performance.now() - changedAt >= delay * 1000;
    if (isDue) changedAt = undefined;
    return isDue || !onchangeonly;
  };
}

export const service = defineBeacon({ services: dict() }, (args) => {
  const services = [...args.services].map(([name, written]) => {
    const settings = bind(str(name), { args: SERVICE }, [], mergedItems(written));
    return { name: str(name), leftover: settings.uncleanshutdown, isDue: judge(settings) };
  });
  return {
    async look(context) {
      const statuses: Value[] = [];
      // All are read first, so that one which fails swallows no other's change.
      for (const { name } of services) statuses.push(await call(context, "service.status", [name]));
      return services.flatMap(({ name, leftover, isDue }, i): Data[] => {
        const running = statuses[i] ?? null;
        const uncleanshutdown = leftover && !truthy(running) ? fs.existsSync(leftover) : undefined;
        return isDue(running) ? [{ [name]: { running, uncleanshutdown }, service_name: name, tag: name }] : [];
      });
    },
  };
});
