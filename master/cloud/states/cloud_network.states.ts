import { absentOf, networkPresent } from "./kinds.ts";

export const present = networkPresent();
export const absent = absentOf("network");
