import { absentOf, firewallPresent } from "./kinds.ts";

export const present = firewallPresent("gce");
export const absent = absentOf("firewall", "gce");
