import { onlyOn } from "./refuse.ts";

export const installed = onlyOn("Windows");
export const uninstalled = onlyOn("Windows");
export const upgraded = onlyOn("Windows");
export const source_present = onlyOn("Windows");
