import { diskAbsent, diskPresent } from "./kinds.ts";

export const present = diskPresent();
export const absent = diskAbsent();
