import { onlyOn } from "./refuse.ts";

export const managed = onlyOn("FreeBSD");
export const absent = onlyOn("FreeBSD");
