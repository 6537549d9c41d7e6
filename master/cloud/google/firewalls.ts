import { CloudError, type Found, type Resources, type Specs } from "../provider.ts";
import { decodeLabels, encodeLabels, insistOurs, isLabelled, relabelled, waitFor } from "../remote/common.ts";
import { formatRule, parseRule } from "../rules.ts";
import { type Google, lastPart } from "./api.ts";
import type { compute_v1 } from "./google.sdk.ts";
import { networkPath } from "./networks.ts";

type Firewall = compute_v1.Schema$Firewall;

function rulesOf({ allowed, disabled }: Firewall): string[] {
  // One that is switched off lets nothing in, and so shows as drift.
  return (disabled ? [] : (allowed ?? [])).flatMap(({ IPProtocol: protocol = "", ports }) =>
    ports?.length ? ports.map((range) => formatRule(parseRule(`${protocol}:${range}`))) : formatRule({ protocol }),
  );
}

const foundOf = (firewall: Firewall): Found<"firewall"> => ({
  id: firewall.id ?? "",
  address: { name: firewall.name ?? "" },
  spec: {
    network: lastPart(firewall.network),
    source_ranges: firewall.sourceRanges ?? [],
    source_tags: firewall.sourceTags ?? [],
    rules: rulesOf(firewall),
    target_tags: firewall.targetTags ?? [],
  },
  labels: decodeLabels(firewall.description),
  outputs: {},
});

function bodyOf(name: string, spec: Specs["firewall"]): Firewall {
  if (!spec.source_ranges.length && !spec.source_tags.length) {
    throw new CloudError(`The firewall '${name}' names no source, which Google would take to mean everyone.`);
  }
  return {
    disabled: false,
    sourceRanges: [...spec.source_ranges],
    sourceTags: [...spec.source_tags],
    targetTags: [...spec.target_tags],
    allowed: spec.rules.map((rule) => {
      const [IPProtocol, ports] = rule.split(":");
      return { IPProtocol, ports: ports ? [ports] : undefined };
    }),
  };
}

export function firewalls(api: Google): Resources<"firewall"> {
  const { compute, project } = api;
  const get = (firewall: string): Promise<Firewall | undefined> =>
    api.get(() => compute.firewalls.get({ project, firewall }));
  const patch = (firewall: string, requestBody: Firewall): Promise<void> =>
    api.write((requestId) => compute.firewalls.patch({ project, firewall, requestId, requestBody }));
  const made = async (name: string): Promise<Found<"firewall">> =>
    foundOf(await waitFor(`the firewall ${name}`, () => get(name)));

  return {
    replaces: ["network"],
    async find({ name }) {
      const firewall = await get(name);
      if (firewall?.direction === "EGRESS" || firewall?.denied?.length) {
        throw new CloudError(`The firewall '${name}' denies traffic or governs egress, which Saltern leaves alone.`);
      }
      return firewall && foundOf(firewall);
    },
    async list() {
      const all = await api.list(
        (pageToken) => compute.firewalls.list({ project, pageToken }),
        (page) => page.items,
      );
      return all.map(foundOf).filter(isLabelled);
    },
    async create({ address: { name }, spec, labels, token }) {
      const fixed = { name, network: networkPath(api, spec.network), description: encodeLabels(labels) };
      const requestBody = { ...fixed, ...bodyOf(name, spec) };
      await api.insert((requestId) => compute.firewalls.insert({ project, requestId, requestBody }), token);
      const found = await made(name);
      insistOurs(`The firewall '${name}'`, found.labels, labels);
      return found;
    },
    async update({ address: { name } }, wanted) {
      await patch(name, bodyOf(name, wanted));
      return made(name);
    },
    label: async ({ address: { name } }, labels) =>
      patch(name, { description: relabelled((await get(name))?.description, labels) }),
    delete: ({ address }) =>
      api.remove((requestId) => compute.firewalls.delete({ project, firewall: address.name, requestId })),
  };
}
