import { recordAbsent, recordPresent } from "./kinds.ts";

export const present = recordPresent(undefined, "ec2");
export const absent = recordAbsent("ec2");
