import { instanceAbsent, instancePresent } from "./kinds.ts";

export const present = instancePresent("gce");
export const absent = instanceAbsent("gce");
