// The filters that Salt adds to Jinja's.

import type { Context } from "../../functions/context.ts";
import { attributeOf, call } from "../../jinja/access.ts";
import type { Filter, FilterTable } from "../../jinja/filter.ts";
import { textOf } from "../../jinja/objects.ts";
import { adopt, drive } from "../../jinja/pending.ts";
import { saltFunction } from "../template/salt-object.ts";
import { dictFilters } from "./dicts.ts";
import { formatFilters } from "./formats.ts";
import { hostFilters } from "./host.ts";
import { listFilters } from "./lists.ts";
import { textFilters } from "./text.ts";

/** Filters whose module is loaded when one of them is first used, because it brings a library with it. */
function onDemand<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Filter>>,
  names: readonly Name[],
): FilterTable {
  let loaded: Record<Name, Filter> | undefined;
  const deferred =
    (name: Name): Filter =>
    (args, kwargs) => {
      if (loaded) return loaded[name](args, kwargs);
      return load().then((module) => {
        loaded = module;
        return drive(adopt(module[name](args, kwargs)));
      });
    };
  return Object.fromEntries(names.map((name) => [name, deferred(name)]));
}

/** As in Salt, a method that is not there gives None. */
const method_call: Filter = ([object = null, name = null, ...args], kwargs) => {
  const method = attributeOf(object, textOf(name));
  return method === undefined ? null : call(method, args, kwargs);
};

const FILTERS: FilterTable = {
  method_call,
  ...formatFilters,
  ...textFilters,
  ...listFilters,
  ...dictFilters,
  ...hostFilters,
  ...onDemand(() => import("./dates.ts"), ["strftime", "date_format"]),
  ...onDemand(
    () => import("./hashes.ts"),
    [
      "md5",
      "sha1",
      "sha256",
      "sha512",
      "file_hashsum",
      "base64_encode",
      "base64_decode",
      "hmac",
      "hmac_compute",
      "uuid",
      "random_hash",
      "rand_str",
      "random_str",
      "random_sample",
      "random_shuffle",
      "gen_mac",
    ],
  ),
  ...onDemand(
    () => import("./addresses.ts"),
    [
      "is_ip",
      "is_ipv4",
      "is_ipv6",
      "ipaddr",
      "ipv4",
      "ipv6",
      "ip_host",
      "network_hosts",
      "network_size",
      "ipwrap",
      "filter_by_networks",
      "mac_str_to_bytes",
      "dns_check",
    ],
  ),
};

export const saltFilters = (context: Context): FilterTable => ({
  ...FILTERS,
  http_query: saltFunction(context, "http.query").call,
});
