import { absentOf, firewallPresent } from "./kinds.ts";

export const present = firewallPresent();
export const absent = absentOf("firewall");
