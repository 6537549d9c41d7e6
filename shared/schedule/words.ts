// What those who keep no timers need to know of a schedule.
import { flag, readAs } from "../functions/args.ts";
import type { Dict } from "../values/value.ts";

export const isEnabled = (settings: Dict): boolean => readAs(flag(), settings.get("enabled") ?? true) !== false;

/** Whom a scheduled job is listed as running for. */
export const scheduleUser = (name: string): string => `schedule:${name}`;
