import { diskAbsent, diskPresent } from "./kinds.ts";

export const present = diskPresent("gce");
export const absent = diskAbsent("gce");
