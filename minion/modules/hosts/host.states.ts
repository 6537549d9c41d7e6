import { flag, listOf, optional, text } from "../../../shared/functions/args.ts";
import { change, defineState, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { type Data, equal } from "../../../shared/values/value.ts";
import { type HostsFile, namesIn, openHosts } from "./hosts-file.ts";

const name = text("The host's name.");
const ip = listOf(text(), "Its address, or a list of them.");

function planSave(hosts: HostsFile, what: string, changes: Data, predicted: Data = {}): Plan {
  const apply = (): Report => {
    hosts.save();
    return { changes, comment: `Changed ${what} in ${hosts.file}` };
  };
  return change(predicted, apply, `${what} would be changed in ${hosts.file}`);
}

const byAddress = (addresses: string[], value: string): Data =>
  addresses.length ? new Map(addresses.map((one) => [one, [value]])) : undefined;

export const present = defineState({
  summary: "Keep a name at some addresses in the hosts file.",
  args: {
    name,
    ip,
    comment: optional(text("A comment for their lines."), ""),
    clean: optional(flag("Take the name from every other address."), false),
  },
  async plan({ name, ip, comment, clean }, context) {
    const [hosts, names] = [await openHosts(context), namesIn(name)];
    const others = [...new Set(names.flatMap((one) => hosts.addressesOf(one)))].filter((one) => !ip.includes(one));
    const changes = {
      added: byAddress(
        ip.filter((one) => hosts.add(one, names)),
        name,
      ),
      comment_added: byAddress(
        ip.filter((one) => comment && hosts.setComment(one, comment)),
        comment,
      ),
      removed: byAddress(
        others.filter((one) => clean && hosts.remove(one, names)),
        name,
      ),
    };
    const warnings = clean
      ? []
      : others.map((one) => `${name} is at ${one} too. Add that to 'ip', or set clean: True to remove it.`);
    const plan = Object.values(changes).some(Boolean)
      ? planSave(hosts, name, changes, changes)
      : unchanged(`${name} is at ${ip.join(", ")}`);
    return { ...plan, warnings };
  },
});

export const absent = defineState({
  summary: "Keep a name from some addresses in the hosts file.",
  args: { name, ip },
  async plan({ name, ip }, context) {
    const hosts = await openHosts(context);
    const removed = ip.filter((one) => hosts.remove(one, namesIn(name)));
    return removed.length ? planSave(hosts, name, { host: name }) : unchanged(`${name} is not at ${ip.join(", ")}`);
  },
});

export const only = defineState({
  summary: "Keep an address at these names and no others in the hosts file.",
  args: { name: text("The address."), hostnames: listOf(text(), "Its names. With none, it is removed.") },
  async plan({ name, hostnames }, context) {
    const hosts = await openHosts(context);
    const [old, wanted] = [hosts.namesOf(name), hostnames.flatMap(namesIn)];
    if (equal(old, wanted)) return unchanged(`${name} has those names`);
    hosts.setNames(name, wanted);
    return planSave(hosts, name, { [name]: { old: old.join(" "), new: wanted.join(" ") } });
  },
});
