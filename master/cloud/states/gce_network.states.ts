import { absentOf, networkPresent } from "./kinds.ts";

export const present = networkPresent("gce");
export const absent = absentOf("network", "gce");
