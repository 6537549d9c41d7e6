import { proxyCommand } from "../../minion/declared.ts";
import { defineCommand, refused, toggle, valued } from "../../shared/cli/command.ts";
import { OUTPUT_FLAGS } from "../../shared/output/printer.ts";

const NO_LOGIN = "A new machine joins by itself, with a token: no script is sent to it.";
const NO_CATALOGUE = "Use the provider's own tools to list what it offers.";

export const CLOUD_FLAGS = {
  profile: valued("-p, --profile <profile>", "Make the named machines from this profile"),
  map: valued("-m, --map <file>", "Make the machines of this map; with -d or -Q, destroy or list them"),
  destroy: toggle("-d, --destroy", "Destroy the named machines, or those of the map that this master made"),
  parallel: toggle("-P, --parallel", "Work on all the machines at once"),
  yes: toggle("-y, --assume-yes, --yes", "Do not ask"),
  noDeploy: toggle("--no-deploy", "Make machines with no minion"),
  query: toggle("-Q, --query", "List the machines"),
  fullQuery: toggle("-F, --full-query", "List them with all that is known of each"),
  selectQuery: toggle("-S, --select-query", "List them with the fields in query.selection"),
  listProviders: toggle("--list-providers", "List the providers"),
  listProfiles: valued("--list-profiles <provider>", "List a provider's profiles, or with 'all' everyone's"),
  ...OUTPUT_FLAGS,
  hard: refused("-H, --hard", "Machines are destroyed only with -d."),
  location: refused("-L, --location <region>", "Set it in the provider, or a zone in the profile."),
  action: refused("-a, --action <action>", "Change machines with the cloud_instance states, or on their minions."),
  function: refused("-f, --function <name>", "Use the cloud states, such as cloud_network.present."),
  bootstrap: refused("-b, --bootstrap <host>", "Use 'master bootstrap'."),
  updateBootstrap: refused("-u, --update-bootstrap", NO_LOGIN),
  keepTmp: refused("-k, --keep-tmp", NO_LOGIN),
  showDeployArgs: refused("--show-deploy-args", NO_LOGIN),
  scriptArgs: refused("--script-args <words>", NO_LOGIN),
  listLocations: refused("--list-locations <provider>", NO_CATALOGUE),
  listImages: refused("--list-images <provider>", NO_CATALOGUE),
  listSizes: refused("--list-sizes <provider>", NO_CATALOGUE),
  setPassword: refused("--set-password <user>", "Credentials come from the provider, or its SDK's usual places."),
};

export const cloudCommand = defineCommand({
  name: "cloud",
  saltName: "salt-cloud",
  summary: "Make, list and destroy machines from Salt's profiles and maps",
  words: "[names...]",
  flags: CLOUD_FLAGS,
  examples: ["-p small web1 web2", "-m /etc/salt/site.map -P -y", "-Q --out=json", "-d web1"],
  run: async (invocation) => (await import("./cloud.ts")).cloud(invocation),
});

export const cloudProxyCommand = proxyCommand(
  { summary: "Run a proxy minion, which may stand for a cloud account" },
  async () => (await import("../cloud/proxy/type.ts")).addCloudProxyType(),
);
