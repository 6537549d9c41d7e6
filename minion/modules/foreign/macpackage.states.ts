import { onlyOn } from "./refuse.ts";

export const installed = onlyOn("macOS");
