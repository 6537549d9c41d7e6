// The states of each kind of resource. With a driver, they are the ones that are named after a provider.
import net from "node:net";
import { ArgumentError } from "../../../shared/errors.ts";
import {
  dict,
  flag,
  integer,
  kind,
  listOf,
  mapOf,
  number,
  oneOf,
  optional,
  readAs,
  text,
  words,
} from "../../../shared/functions/args.ts";
import { isPending, type StateDefinition } from "../../../shared/functions/state.ts";
import { defineAbsent, definePresent, FORCE, PROVIDER } from "../define.ts";
import type { Kind } from "../provider.ts";
import { addressRange, ruleList } from "../rules.ts";
import { DISPOSABLE_LABEL } from "../wanted.ts";

/** It goes into addresses of APIs, file names and minion ids, so it holds nothing that means something there. */
export const resourceName = kind("a name of letters, digits, '.', '_' and '-'", (value) => {
  const read = readAs(text(), value);
  return read && (isPending(read) || /^[a-z\d][\w.-]{0,127}$/i.test(read)) ? read : undefined;
});

const recordName = kind("a host name", (value) => {
  const read = readAs(text(), value)?.toLowerCase();
  return read && (isPending(read) || /^(@|(\*|[\w-]+)(\.[\w-]+)*\.?)$/.test(read)) ? read : undefined;
});

const names = kind("names of letters, digits, '.', '_' and '-', as a list or with commas", (value) =>
  readAs(listOf(resourceName()), readAs(words(), value) ?? value),
);

const ranges = kind("address ranges such as 10.0.0.0/16, as a list or with commas", (value) =>
  readAs(listOf(addressRange()), readAs(words(), value) ?? value),
);

const count = kind("a whole number above 0", (value) => {
  const read = readAs(integer(), value);
  return read !== undefined && read > 0 ? read : undefined;
});

const ZONE = optional(resourceName("Where it is. By default, the provider's zone."));
const ALLOW_REPLACE = optional(flag("Let it be deleted and made anew, when a change cannot be made in place."), false);

/** YAML reads `None` as text. */
const imageOf = (written: string | undefined): string | undefined => (written === "None" ? undefined : written);

export const networkPresent = (driver?: string): StateDefinition =>
  definePresent(
    "network",
    {
      summary: "Keep a private network.",
      args: {
        name: resourceName("The network."),
        addresses: optional(addressRange("Its range. `10.0.0.1/8` is read as `10.0.0.0/8`.")),
        gateway: optional(text("Has no effect but a warning: the provider chooses the gateway.")),
        provider: PROVIDER,
      },
    },
    ({ name, addresses, gateway, provider }) => ({
      ...{ kind: "network", choice: { provider, driver }, address: { name }, spec: { addresses } },
      warnings: gateway ? ["'gateway' was left out: the provider chooses a network's gateway."] : [],
    }),
  );

function sourcesOf(filter: string | undefined, given: string[], tags: string[]): string[] {
  if (filter === "any" && (given.length || tags.length)) {
    throw new ArgumentError(
      "'source_filter: any' lets everyone in. Leave it out to use 'source_range' or 'source_tags'.",
    );
  }
  if (filter === "ip" && !given.length) throw new ArgumentError("'source_filter: ip' needs 'source_range'.");
  if (filter === "tags" && !tags.length) throw new ArgumentError("'source_filter: tags' needs 'source_tags'.");
  if (filter === "any") return ["0.0.0.0/0"];
  if (given.length || tags.length) return given;
  throw new ArgumentError("Say who may come in: give 'source_range', 'source_tags' or 'source_filter: any'.");
}

export const firewallPresent = (driver?: string): StateDefinition =>
  definePresent(
    "firewall",
    {
      summary: "Let some traffic reach a network's instances.",
      args: {
        name: resourceName("The firewall."),
        network: optional(resourceName("Its network."), "default"),
        rules: ruleList("What is let in."),
        source_filter: optional(oneOf(["ip", "tags", "any"], "Who is let in: a range, tagged instances, or anyone.")),
        source_range: optional(ranges("The addresses that are let in."), []),
        source_tags: optional(names("The tags of the instances that are let in."), []),
        target_tags: optional(names("The tags of the instances that it covers. By default, all."), []),
        provider: PROVIDER,
      },
      aliases: { source_ranges: "source_range" },
    },
    ({ name, network, rules, source_filter, source_range, source_tags, target_tags, provider }) => ({
      ...{ kind: "firewall", choice: { provider, driver }, address: { name } },
      spec: {
        network,
        rules,
        source_ranges: sourcesOf(source_filter, source_range, source_tags),
        source_tags,
        target_tags,
      },
    }),
  );

export const diskPresent = (driver?: string): StateDefinition =>
  definePresent(
    "disk",
    {
      summary: "Keep a disk. It grows in place; to shrink it is to replace it.",
      args: {
        name: resourceName("The disk."),
        size: optional(count("In gigabytes. By default, the provider's disk size.")),
        type: optional(text("`ssd`, `standard`, or a type of the provider's.")),
        image: optional(text("What it starts as. `None` is an empty disk.")),
        zone: ZONE,
        delete_with_instance: optional(flag("Delete it with the instance that has it, and in a destroy."), false),
        allow_replace: ALLOW_REPLACE,
        provider: PROVIDER,
      },
    },
    ({ name, size, type, image, zone, delete_with_instance, allow_replace, provider }) => ({
      ...{ kind: "disk", choice: { provider, driver }, address: { name, zone }, allowReplace: allow_replace },
      spec: { size, type, image: imageOf(image) },
      labels: { [DISPOSABLE_LABEL]: String(delete_with_instance) },
    }),
  );

export const instancePresent = (driver?: string): StateDefinition =>
  definePresent(
    "instance",
    {
      summary: "Keep a machine. A new one joins this master as a minion of the same name.",
      notes: "`minion`, `grains`, `labels` and `options` take effect only when it is made.",
      args: {
        name: resourceName("The instance, and its minion's id."),
        type: optional(text("The machine type.")),
        image: optional(text("What its boot disk starts as.")),
        network: optional(resourceName("Its network.")),
        zone: ZONE,
        tags: optional(names("The words that firewalls choose it by.")),
        disk_name: optional(resourceName("Its boot disk. By default, the instance's name.")),
        disk_size: optional(count("The size of its boot disk, in gigabytes.")),
        delete_disk: optional(flag("Delete the boot disk with the instance. By default it is kept.")),
        disks: optional(names("Further disks to attach.")),
        enrol: optional(flag("Give it a join token, good once, in its start-up data."), true),
        minion: optional(dict("Options for its minion, over the provider's.")),
        grains: optional(dict("Grains for its minion.")),
        labels: optional(mapOf(text(), "Labels that the master gives its minion.")),
        wait_for_minion: optional(flag("End only when its minion is connected."), false),
        wait_timeout: optional(number("How many seconds to wait for that."), 600),
        options: optional(dict("Settings that only its provider's driver knows.")),
        allow_replace: ALLOW_REPLACE,
        provider: PROVIDER,
      },
      aliases: { disk_image: "image", size: "type" },
    },
    ({ name, zone, provider, enrol, minion, grains, labels, options, allow_replace, ...rest }) => {
      const { wait_for_minion, wait_timeout, image, ...spec } = rest;
      if (!enrol && (wait_for_minion || minion || grains || labels)) {
        throw new ArgumentError("With 'enrol: False', leave out 'minion', 'grains', 'labels' and 'wait_for_minion'.");
      }
      const waitSeconds = wait_for_minion ? wait_timeout : undefined;
      return {
        ...{ kind: "instance", choice: { provider, driver }, address: { name, zone }, allowReplace: allow_replace },
        spec: { ...spec, image: imageOf(image) },
        minion: enrol ? { options: minion, grains, labels, waitSeconds } : undefined,
        options,
      };
    },
  );

export const absentOf = (what: "network" | "firewall", driver?: string): StateDefinition =>
  defineAbsent(
    { summary: `Delete a ${what}.`, args: { name: resourceName(`The ${what}.`), force: FORCE, provider: PROVIDER } },
    ({ name, force, provider }) => ({ kind: what, choice: { provider, driver }, address: { name }, force }),
  );

export const diskAbsent = (driver?: string): StateDefinition =>
  defineAbsent(
    {
      summary: "Delete a disk, and all that is on it.",
      args: { name: resourceName("The disk."), zone: ZONE, force: FORCE, provider: PROVIDER },
    },
    ({ name, zone, force, provider }) => ({
      kind: "disk",
      choice: { provider, driver },
      address: { name, zone },
      force,
    }),
  );

export const instanceAbsent = (driver?: string): StateDefinition =>
  defineAbsent(
    {
      summary: "Delete a machine, its minion's key, and those of its disks that have `delete_with_instance`.",
      args: {
        name: resourceName("The instance."),
        zone: ZONE,
        delete_disk: optional(flag("Delete its boot disk. By default, as was said when it was made.")),
        force: FORCE,
        provider: PROVIDER,
      },
    },
    ({ name, zone, delete_disk, force, provider }) => ({
      ...{ kind: "instance", choice: { provider, driver }, address: { name, zone } },
      ...{ force, deleteDisk: delete_disk },
    }),
  );

const RECORD_TYPES = ["A", "AAAA", "CNAME"] as const;
type RecordType = (typeof RECORD_TYPES)[number];

const recordType = kind(`one of ${RECORD_TYPES.join(", ")}`, (value) =>
  RECORD_TYPES.find((type) => type === readAs(text(), value)?.toUpperCase()),
);

const RECORD = {
  name: recordName("The record: relative to its zone, or whole."),
  zone: optional(recordName("The DNS zone. By default, the provider's.")),
  provider: PROVIDER,
};

const RECORD_DATA = {
  value: words("What it answers: one value, or several."),
  ttl: optional(count("How many seconds an answer may be cached.")),
};

function recordValue(type: RecordType, value: string): string {
  if (isPending(value)) return value;
  if (type === "A" && net.isIPv4(value)) return value;
  if (type === "AAAA" && net.isIPv6(value) && !value.includes("%"))
    return new URL(`http://[${value}]`).host.slice(1, -1);
  if (type === "CNAME" && /^[\w-]+(\.[\w-]+)*\.?$/.test(value)) return value.toLowerCase().replace(/\.$/, "");
  const what = { A: "an IPv4 address", AAAA: "an IPv6 address", CNAME: "a host name" }[type];
  const hint = value.startsWith("<") ? " No state that it could refer to is declared." : "";
  throw new ArgumentError(`The value of ${type} records must be ${what}, not '${value}'.${hint}`);
}

/** Without a `fixed` type, the type is an argument. */
export const recordPresent = (fixed?: RecordType, driver?: string): StateDefinition =>
  definePresent(
    "dns",
    {
      summary: `Keep a DNS record${fixed ? ` of the type ${fixed}` : ""}.`,
      args: { ...RECORD, ...RECORD_DATA, ...(fixed ? {} : { type: optional(recordType("Its type."), "A") }) },
      aliases: { values: "value" },
    },
    (args) => {
      const { name, zone, value, ttl, provider } = args;
      const type = fixed ?? (args as { type?: RecordType }).type ?? "A";
      if (!value.length) throw new ArgumentError("'value' is empty. To delete a record, use 'absent'.");
      if (type === "CNAME" && value.length > 1) throw new ArgumentError("A CNAME record has one value.");
      const values = [...new Set(value.map((one) => recordValue(type, one)))];
      return { kind: "dns", choice: { provider, driver }, address: { name, zone, type }, spec: { values, ttl } };
    },
  );

export const recordAbsent = (driver?: string): StateDefinition =>
  defineAbsent(
    {
      summary: "Delete a DNS record.",
      args: { ...RECORD, type: optional(recordType("Its type."), "A"), force: FORCE },
    },
    ({ name, zone, type, force, provider }) => ({
      ...{ kind: "dns", choice: { provider, driver }, address: { name, zone, type }, force },
    }),
  );

export const TAGGED = {
  name: resourceName("The resource."),
  kind: optional(oneOf(["instance", "disk", "network", "firewall"] satisfies Kind[], "What it is."), "instance"),
  zone: ZONE,
  provider: PROVIDER,
};
