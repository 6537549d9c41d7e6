// Cloud DNS. Its four requests go through the SDK's signed transport.
import { randomUUID } from "node:crypto";
import { waitFor } from "../remote/common.ts";
import { bare, type DnsService, type RecordSet, type Zone } from "../remote/records.ts";
import { type Google, TRANSPORT } from "./api.ts";

interface Rrset {
  readonly name: string;
  readonly type: string;
  readonly ttl: number;
  readonly rrdatas?: readonly string[];
}

interface Answer {
  readonly nextPageToken?: string;
  readonly managedZones?: { name: string; dnsName: string }[];
  readonly rrsets?: Rrset[];
  readonly id?: string;
  readonly status?: string;
}

const toGoogle = ({ name, type, ttl, values }: RecordSet): Rrset => ({ name: `${name}.`, type, ttl, rrdatas: values });

export function cloudDns(api: Google): DnsService {
  const root = `${api.settings.dns_endpoint.replace(/\/$/, "")}/dns/v1/projects/${encodeURIComponent(api.project)}`;

  function request(path: string, query: Record<string, string | undefined>, data?: object): Promise<{ data: Answer }> {
    const params = Object.fromEntries(Object.entries(query).filter(([, value]) => value !== undefined));
    const method = data ? "POST" : "GET";
    return api.auth.request<Answer>({ url: `${root}/managedZones${path}`, method, params, data, ...TRANSPORT });
  }

  async function sets(zone: Zone, query: Record<string, string> = {}): Promise<RecordSet[]> {
    const all = await api.list(
      (pageToken) => request(`/${zone.id}/rrsets`, { ...query, pageToken }),
      (page) => page.rrsets,
    );
    return all.map(({ name, type, ttl, rrdatas = [] }) => ({ name: bare(name), type, ttl, values: rrdatas }));
  }

  return {
    async zones() {
      const all = await api.list(
        (pageToken) => request("", { pageToken }),
        (page) => page.managedZones,
      );
      return all.map(({ name, dnsName }) => ({ id: name, domain: bare(dnsName) }));
    },
    get: async (zone, name, type) => (await sets(zone, { name: `${name}.`, type }))[0],
    all: sets,
    async change(zone, deletions, additions) {
      const [path, query] = [`/${zone.id}/changes`, { clientOperationId: randomUUID() }];
      const body = { deletions: deletions.map(toGoogle), additions: additions.map(toGoogle) };
      const { id, status } = await api.send(() => request(path, query, body));
      if (status === "done") return;
      const isDone = async (): Promise<boolean> =>
        (await api.send(() => request(`${path}/${id}`, {}))).status === "done";
      await waitFor(`a change to ${zone.domain}`, isDone);
    },
  };
}
