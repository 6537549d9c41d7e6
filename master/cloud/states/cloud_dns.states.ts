import { recordAbsent, recordPresent } from "./kinds.ts";

export const a_record = recordPresent("A");
export const aaaa_record = recordPresent("AAAA");
export const cname_record = recordPresent("CNAME");
export const absent = recordAbsent();
