import type {
  Change,
  ChangeAction,
  ListResourceRecordSetsRequest,
  ResourceRecordSet,
  RRType,
} from "@aws-sdk/client-route-53";
import { allPages, waitFor } from "../remote/common.ts";
import { bare, type DnsService, type RecordSet } from "../remote/records.ts";
import type { Aws } from "./api.ts";

/** Route 53 writes `*` and other signs as octal escapes. */
const nameOf = (written = ""): string =>
  bare(written.replace(/\\([0-7]{3})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 8))));

const recordOf = ({
  Name,
  Type = "A",
  TTL = 0,
  ResourceRecords = [],
  SetIdentifier,
}: ResourceRecordSet): RecordSet => ({
  ...{ name: nameOf(Name), type: Type, ttl: TTL },
  values: SetIdentifier ? [] : ResourceRecords.map(({ Value = "" }) => Value),
});

const changesOf = (Action: ChangeAction, sets: readonly RecordSet[]): Change[] =>
  sets.map(({ name, type, ttl, values }) => ({
    Action,
    ResourceRecordSet: {
      Name: `${name}.`,
      Type: type as RRType,
      TTL: ttl,
      ResourceRecords: values.map((Value) => ({ Value })),
    },
  }));

export function route53(api: Aws): DnsService {
  const client = api.route53;
  return {
    async zones() {
      const all = await allPages(async (Marker) => {
        const page = await api.send(() => client.listHostedZones({ Marker }));
        return [page.HostedZones, page.NextMarker];
      });
      return all.map(({ Id = "", Name }) => ({ id: Id.replace("/hostedzone/", ""), domain: nameOf(Name) }));
    },
    async get(zone, name, type) {
      const start = { StartRecordName: `${name.replace("*", "\\052")}.`, StartRecordType: type as RRType };
      const page = await api.send(() =>
        client.listResourceRecordSets({ HostedZoneId: zone.id, ...start, MaxItems: 1 }),
      );
      // The list only starts at the name, so this may be the next record.
      return page.ResourceRecordSets?.map(recordOf).find((set) => set.name === name && set.type === type);
    },
    async all({ id: HostedZoneId }) {
      const all: RecordSet[] = [];
      for (let request: ListResourceRecordSetsRequest = { HostedZoneId }; ; ) {
        const page = await api.send(() => client.listResourceRecordSets(request));
        all.push(...(page.ResourceRecordSets ?? []).map(recordOf));
        if (!page.IsTruncated) return all;
        const start = { StartRecordName: page.NextRecordName, StartRecordType: page.NextRecordType };
        request = { HostedZoneId, ...start, StartRecordIdentifier: page.NextRecordIdentifier };
      }
    },
    async change(zone, deletions, additions) {
      const ChangeBatch = { Changes: [...changesOf("DELETE", deletions), ...changesOf("CREATE", additions)] };
      const { ChangeInfo } = await api.send(() =>
        client.changeResourceRecordSets({ HostedZoneId: zone.id, ChangeBatch }),
      );
      if (ChangeInfo?.Status === "INSYNC") return;
      await waitFor(`a change to ${zone.domain}`, async () => {
        const now = await api.send(() => client.getChange({ Id: ChangeInfo?.Id }));
        return now.ChangeInfo?.Status === "INSYNC";
      });
    },
  };
}
