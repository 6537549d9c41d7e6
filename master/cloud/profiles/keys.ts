// From the keys of Salt's profiles to the arguments of `cloud_instance.present`.
import { UserError } from "../../../shared/errors.ts";
import { loadYaml } from "../../../shared/render/yaml/load.ts";
import { merge } from "../../../shared/values/merge.ts";
import { didYouMean } from "../../../shared/values/nearest.ts";
import { str } from "../../../shared/values/repr.ts";
import { type Dict, truthy, type Value } from "../../../shared/values/value.ts";

const wordsOf = (text: string): string[] => text.split(/\s+/);

/** The state's own arguments, which a profile may use as they are. */
const SAME = wordsOf(`type image network zone tags disk_name disk_size delete_disk disks enrol minion grains labels
  wait_for_minion wait_timeout options`);

const RENAMED = new Map(
  Object.entries({
    size: "type",
    availability_zone: "zone",
    deploy: "enrol",
    ex_disk_type: "disk_type",
    ex_disk_auto_delete: "delete_disk",
    del_root_vol_on_destroy: "delete_disk",
  }),
);

/** The keys that go to a driver as they are, under `options`. */
const OF_DRIVER = new Map([
  ["ec2", wordsOf("subnetid securitygroupid keyname iam_profile external_ip disk_type")],
  ["gce", wordsOf("subnetwork metadata preemptible external_ip disk_type")],
]);

const lacking = (why: string, keys: string): [string, string][] => wordsOf(keys).map((key) => [key, why]);

const LACKING = new Map([
  ...lacking(
    "a new machine joins by itself, with a token, and nothing logs in to it. Leave it out.",
    `ssh_username ssh_interface ssh_keyfile ssh_port ssh_connect_timeout ssh_gateway ssh_gateway_command
    ssh_gateway_password ssh_gateway_port ssh_gateway_private_key ssh_gateway_username private_key known_hosts_file
    display_ssh_output password sudo sudo_password tty keysize script script_args script_env file_map inline_script
    sync_after_install start_action make_minion`,
  ),
  ...lacking("only minions are made.", "make_master make_syndic master"),
  ...lacking(
    "there is no minion for Windows.",
    `use_winrm win_installer win_password win_username winrm_port winrm_verify_ssl win_deploy_auth_retries
    win_deploy_auth_retry_delay wait_for_passwd_maxtries wait_for_passwd_timeout`,
  ),
  ...lacking(
    "make disks with cloud_disk.present, and name them in 'disks'. 'disk_size' sizes the boot disk.",
    "volumes block_device_mappings del_all_vols_on_destroy ex_disks_gce_struct",
  ),
  ...lacking(
    "name a 'network', and let traffic in with cloud_firewall.present and 'tags', or give 'subnetid' and 'securitygroupid'.",
    "securitygroup securitygroupname subnetname network_interfaces",
  ),
  ...lacking("use the state cloud_tags.present.", "tag ex_labels"),
  ...lacking("the start-up data is what enrols the minion. Use states.", "userdata userdata_file ssm_document"),
  ...lacking("use 'wait_timeout'.", "wait_for_ip_timeout wait_for_ip_interval wait_for_ip_interval_multiplier"),
  ...lacking(
    "the drivers have no such setting.",
    `ebs_optimized placementgroup tenancy termination_protection rename_on_destroy min_instance
    max_instance spot_config wait_for_spot_interval wait_for_spot_interval_multiplier wait_for_spot_max_failures
    wait_for_spot_timeout ip_forwarding ex_accelerator_count ex_accelerator_type
    ex_service_accounts`,
  ),
]);

export const isProfileKey = (key: string): boolean =>
  [SAME, ...OF_DRIVER.values()].some((keys) => keys.includes(key)) || RENAMED.has(key) || LACKING.has(key);

/** Salt's usual values of keys that we lack, where they ask for just what we do. */
const USUAL = new Map<string, Value>(Object.entries({ script: "bootstrap-salt", make_minion: true }));

const NONE = new Map<string, Value>(Object.entries({ tags: [], metadata: new Map(), external_ip: false }));

/** Salt's gce driver takes lists and mappings as text, and `None` for none. */
function decoded(name: string, value: Value): Value {
  if (!NONE.has(name)) return value;
  if (value === "None" || value === null) return NONE.get(name) ?? null;
  return typeof value === "string" && /^[[{]/.test(value) ? loadYaml(value, { file: name }) : value;
}

function complaint(key: string, driver: string): string {
  const why = LACKING.get(key);
  if (why) return `'${key}' is not supported: ${why}`;
  if (key === "location")
    return "'location' is not supported here: the region is the provider's. Use 'availability_zone'.";
  if (isProfileKey(key)) return `'${key}' is not a setting of the driver '${driver}'.`;
  return `There is no setting '${key}'.${didYouMean(key, [...SAME, ...RENAMED.keys(), ...(OF_DRIVER.get(driver) ?? [])])}`;
}

/** Each layer goes over the one before. Every key that would have no effect is named. */
export function instanceArguments(layers: readonly Dict[], driver: string): Dict {
  let args: Dict = new Map([["delete_disk", true]]);
  const refused = new Map<string, Value>();
  for (const [written, value] of layers.flatMap((layer) => [...layer])) {
    const key = str(written);
    const name = key === "location" && driver !== "ec2" ? "zone" : (RENAMED.get(key) ?? key);
    const setting: Dict = new Map([[name, decoded(name, value)]]);
    if (SAME.includes(name)) args = merge(args, setting, { strategy: "recurse" });
    else if (OF_DRIVER.get(driver)?.includes(name))
      args = merge(args, new Map([["options", setting]]), { strategy: "recurse" });
    else refused.set(key, value);
  }
  const matters = ([key, value]: [string, Value]): boolean =>
    USUAL.has(key) ? USUAL.get(key) !== value : !LACKING.has(key) || (truthy(value) && value !== "None");
  const faults = [...refused].filter(matters).map(([key]) => complaint(key, driver));
  if (faults.length) throw new UserError(faults.join("\n"));
  return withMinion(args);
}

/** As in Salt, a machine is done when its minion is there, and one with no minion takes none of its settings. */
function withMinion(args: Dict): Dict {
  if (args.has("enrol") && !truthy(args.get("enrol"))) {
    for (const name of ["minion", "grains", "labels", "wait_for_minion"]) args.delete(name);
  } else if (!args.has("wait_for_minion")) args.set("wait_for_minion", true);
  return args;
}
