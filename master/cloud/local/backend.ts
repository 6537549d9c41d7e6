// What the kinds of the local provider share: a record that says what should be, and the work that makes it so.
import { exec } from "../../../shared/host/exec.ts";
import { str } from "../../../shared/values/repr.ts";
import { type Address, CloudError, type Creation, type Found, type Kind, type Resources } from "../provider.ts";
import type { Kept, Records } from "./records.ts";

export interface Backend<K extends Kind> extends Pick<Resources<K>, "replaces" | "normalise"> {
  /** Its one spelling. */
  locate?(address: Address): Address;
  /** Fills in the defaults, and refuses what cannot be. */
  admit(kept: Kept<K>): Kept<K> | Promise<Kept<K>>;
  /** Makes the machine agree with a record that is stored already. It can be repeated. */
  realise(kept: Kept<K>, creation?: Creation<K>): unknown;
  /** What the machine has, where it may differ from the record. */
  observe(kept: Kept<K>): Promise<Partial<Found<K>>>;
  dismantle(kept: Kept<K>): unknown;
  /** Runs when a record is gone. */
  afterRemoval?(kept: Kept<K>): unknown;
}

export function localResources<K extends Kind>(kind: K, records: Records, backend: Backend<K>): Resources<K> {
  const locate = (address: Address): Address => backend.locate?.(address) ?? { name: address.name };
  const describe = async (kept: Kept<K>): Promise<Found<K>> => ({
    outputs: {},
    ...kept,
    ...(await backend.observe(kept)),
  });

  function current(address: Address): Kept<K> {
    const kept = records.get(kind, address);
    if (!kept) throw new CloudError(`The ${kind} ${address.name} has just been deleted.`);
    return kept;
  }

  async function store(draft: Kept<K>, creation?: Creation<K>): Promise<Found<K>> {
    const kept = await backend.admit(draft);
    records.put(kind, kept);
    await backend.realise(kept, creation);
    return describe(kept);
  }

  return {
    replaces: backend.replaces,
    normalise: backend.normalise,
    async find(address) {
      const kept = records.get(kind, locate(address));
      return kept && describe(kept);
    },
    list: () => Promise.all(records.all(kind).map(describe)),
    create: (creation) =>
      records.changing(() => {
        const { spec, labels, token, options = new Map() } = creation;
        if (options.size) throw new CloudError(`The local driver takes no ${[...options.keys()].map(str).join(", ")}.`);
        const address = locate(creation.address);
        return store(records.get(kind, address) ?? { id: token, address, spec, labels }, creation);
      }),
    update: ({ address }, wanted, changed) =>
      records.changing(() => {
        const kept = current(address);
        const fields = Object.fromEntries(changed.map((field) => [field, wanted[field]]));
        return store({ ...kept, spec: { ...kept.spec, ...fields } });
      }),
    label: ({ address }, labels) => records.changing(async () => records.put(kind, { ...current(address), labels })),
    delete: ({ address }) =>
      records.changing(async () => {
        const kept = records.get(kind, address);
        if (!kept) return;
        await backend.dismantle(kept);
        records.remove(kind, address);
        await backend.afterRemoval?.(kept);
      }),
  };
}

export const run = async (argv: readonly string[], input?: string): Promise<string> =>
  (await exec(argv, { check: true, input })).stdout;

export const hasDevice = async (name: string): Promise<boolean> =>
  (await exec(["ip", "link", "show", "dev", name])).status === 0;

export const namespaceOf = (records: Records, name: string): string => records.deviceName("instance", name);

export const namespaceFile = (records: Records, name: string): string => `/run/netns/${namespaceOf(records, name)}`;

/** The words that run a command in an instance. */
export const inside = (records: Records, name: string): string[] => [
  "nsenter",
  `--net=${namespaceFile(records, name)}`,
];
