// DNS records, over any service that changes several record sets at once.
// A record has no labels, so a TXT record beside it holds them, and the two come and go in one change.
import { type Address, CloudError, type Found, type Labels, type Resources, type Specs } from "../provider.ts";
import { decodeLabels, encodeLabels, isLabelled } from "./common.ts";

/** Names are in lower case, with no dot at the end. */
export interface Zone {
  readonly id: string;
  readonly domain: string;
}

export interface RecordSet {
  readonly name: string;
  readonly type: string;
  readonly ttl: number;
  /** As the service writes them. None means an alias or a routing policy. */
  readonly values: readonly string[];
}

export interface DnsService {
  zones(): Promise<Zone[]>;
  get(zone: Zone, name: string, type: string): Promise<RecordSet | undefined>;
  all(zone: Zone): Promise<RecordSet[]>;
  /** Does all or nothing, and waits until the name servers have it. */
  change(zone: Zone, deletions: readonly RecordSet[], additions: readonly RecordSet[]): Promise<void>;
}

interface Place {
  readonly zone: Zone;
  readonly name: string;
  readonly type: string;
}

const DEFAULT_TTL = 300;

export const bare = (name: string): string => name.toLowerCase().replace(/\.$/, "");
const isWithin = (name: string, domain: string): boolean => name === domain || name.endsWith(`.${domain}`);
const noteName = (name: string, type: string): string =>
  `_saltern-${type.toLowerCase()}.${name.replace(/^\*/, "_any")}`;

function chooseZone(zones: readonly Zone[], name: string, wanted: string | undefined): Zone {
  const fitting = zones
    .filter(({ id, domain }) => (wanted ? id === wanted || domain === bare(wanted) : isWithin(bare(name), domain)))
    .sort((a, b) => b.domain.length - a.domain.length);
  const [best, second] = fitting;
  if (!best) {
    const fault = wanted ? `There is no DNS zone '${wanted}'` : `Say which DNS zone '${name}' is in, with 'zone:'`;
    throw new CloudError(`${fault}. The account has: ${zones.map((zone) => zone.domain).join(", ") || "none"}.`);
  }
  if (second?.domain !== best.domain) return best;
  const ids = fitting.filter((zone) => zone.domain === best.domain).map((zone) => zone.id);
  throw new CloudError(`Several DNS zones serve ${best.domain}. Give 'zone:' one of: ${ids.join(", ")}.`);
}

function wholeName(written: string, { domain }: Zone): string {
  if (written === "@") return domain;
  if (isWithin(bare(written), domain)) return bare(written);
  if (written.endsWith(".")) throw new CloudError(`'${written}' is not in the DNS zone ${domain}.`);
  return `${bare(written)}.${domain}`;
}

function foundOf(address: Address, zone: Zone, record: RecordSet, note: RecordSet | undefined): Found<"dns"> {
  return {
    id: `${zone.id}/${record.name}/${record.type}`,
    address: { ...address, zone: address.zone ?? zone.id },
    spec: { values: record.type === "CNAME" ? record.values.map(bare) : record.values, ttl: record.ttl },
    labels: decodeLabels(note?.values[0]?.replace(/" "|"/g, "")),
    outputs: { fqdn: record.name },
  };
}

function recordOf({ name, type }: Place, { values, ttl = DEFAULT_TTL }: Specs["dns"]): RecordSet {
  return { name, type, ttl, values: type === "CNAME" ? values.map((value) => `${bare(value)}.`) : values };
}

function noteOf({ name, type }: Place, labels: Labels): RecordSet {
  // One string of a TXT record holds 255 bytes.
  const strings = encodeLabels(labels).match(/.{1,255}/g) ?? [];
  return { name: noteName(name, type), type: "TXT", ttl: DEFAULT_TTL, values: [`"${strings.join('" "')}"`] };
}

const fingerprint = (sets: readonly RecordSet[]): string =>
  JSON.stringify(sets.map(({ name, ttl, values }) => [name, ttl, values.toSorted()]));

type Pair = [record: RecordSet | undefined, note: RecordSet | undefined];
const present = (pair: Pair): RecordSet[] => pair.filter((set) => set !== undefined);

export function dnsRecords(service: DnsService, defaultZone: string | undefined): Resources<"dns"> {
  async function locate({ name, zone: wanted = defaultZone, type = "A" }: Address): Promise<Place> {
    const zone = chooseZone(await service.zones(), name, wanted);
    return { zone, name: wholeName(name, zone), type };
  }

  async function read({ zone, name, type }: Place): Promise<Pair> {
    const pair = await Promise.all([service.get(zone, name, type), service.get(zone, noteName(name, type), "TXT")]);
    if (pair[0]?.values.length !== 0) return pair;
    throw new CloudError(`The ${type} record ${name} is an alias or has a routing policy, which Saltern leaves alone.`);
  }

  async function rewrite(address: Address, edit: (place: Place, old: Pair) => Pair): Promise<[Zone, ...Pair]> {
    const place = await locate(address);
    const old = await read(place);
    const next = edit(place, old);
    const changed = (pair: Pair): RecordSet[] =>
      present(pair).filter((set) => old.includes(set) !== next.includes(set));
    if (fingerprint(present(old)) === fingerprint(present(next))) return [place.zone, ...next];
    await service.change(place.zone, changed(old), changed(next)).catch(async (error: unknown) => {
      // A change has no token, so the repeat of one whose answer was lost is refused.
      if (fingerprint(present(await read(place))) !== fingerprint(present(next))) throw error;
    });
    return [place.zone, ...next];
  }

  async function put(address: Address, edit: (place: Place, old: Pair) => Pair): Promise<Found<"dns">> {
    const [zone, record, note] = await rewrite(address, edit);
    if (!record) throw new CloudError(`The record '${address.name}' is gone.`);
    return foundOf(address, zone, record, note);
  }

  async function listZone(zone: Zone): Promise<Found<"dns">[]> {
    const sets = await service.all(zone);
    const notes = new Map(sets.filter((set) => set.type === "TXT").map((set) => [set.name, set]));
    return sets.map((set) =>
      foundOf({ name: set.name, type: set.type }, zone, set, notes.get(noteName(set.name, set.type))),
    );
  }

  return {
    replaces: [],
    async find(address) {
      const place = await locate(address);
      const [record, note] = await read(place);
      return record && foundOf(address, place.zone, record, note);
    },
    list: async () => (await Promise.all((await service.zones()).map(listZone))).flat().filter(isLabelled),
    create: ({ address, spec, labels }) =>
      put(address, (place, [record, note]) => {
        if (record && !note) throw new CloudError(`The record ${place.name} exists already, and we did not make it.`);
        return [recordOf(place, spec), noteOf(place, labels)];
      }),
    update: (found, { values, ttl = found.spec.ttl }) =>
      put(found.address, (place, [, note]) => [recordOf(place, { values, ttl }), note]),
    label: async (found, labels) => void (await put(found.address, (place, [set]) => [set, noteOf(place, labels)])),
    delete: async (found) => void (await rewrite(found.address, () => [undefined, undefined])),
  };
}
