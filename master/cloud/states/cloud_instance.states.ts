import { instanceAbsent, instancePresent } from "./kinds.ts";

export const present = instancePresent();
export const absent = instanceAbsent();
