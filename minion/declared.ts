// What the master's table of commands needs of the minion. It is apart from entry.ts, which no quick command loads.
export { optionGroups as minionOptionGroups } from "./options.generated.ts";
export { proxyCommand } from "./proxy/command.ts";
