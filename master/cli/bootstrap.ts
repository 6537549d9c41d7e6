// `master bootstrap`.
import { splitKeyword } from "../../shared/cli/arguments.ts";
import { ExitError, type Invocation, USAGE } from "../../shared/cli/command.ts";
import type { Config } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import { createPrinter } from "../../shared/output/printer.ts";
import { defuse } from "../../shared/output/style.ts";
import { toDict } from "../../shared/values/value.ts";
import { connectControl } from "../control/client.ts";
import type { Control } from "../control/method.ts";
import { parseLabels } from "../keys/labels.ts";
import { publicAddress } from "../public-address.ts";
import { type Enrolment, enrol } from "../ssh/bootstrap.ts";
import { UnreachableError } from "../ssh/client.ts";
import { findBinary } from "../ssh/deploy.ts";
import { inLanes } from "../ssh/hosts.ts";
import { type Host, Roster } from "../ssh/roster.ts";
import type * as cli from "./cli.control.ts";
import type { BOOTSTRAP_FLAGS } from "./ssh.command.ts";
import { chooseHosts, hostsContext, hostTarget, loadForHosts } from "./ssh-hosts.ts";

type Bootstrap = Invocation<typeof BOOTSTRAP_FLAGS>;
type Ending = { result: boolean; status: "enrolled" | "already enrolled" | "unreachable" | "failed"; comment?: string };

const tell = (line: string): void => void process.stderr.write(`${defuse(line)}\n`);

async function endingOf(
  host: Host,
  enrolment: Enrolment,
  accepted?: { id: string; publicKey: string },
): Promise<Ending> {
  const { daemon, labels } = enrolment;
  try {
    await enrol(host, enrolment);
    if (!accepted) return { result: true, status: "enrolled" };
    // A token labels only the key that it accepts.
    await daemon.call<typeof cli.labelKeys>("cli.labelKeys", { keys: [accepted], set: labels, remove: [] });
    return { result: true, status: "already enrolled" };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return {
      result: false,
      status: error instanceof UnreachableError ? "unreachable" : "failed",
      comment: error.message,
    };
  }
}

async function enrolAll({ words: [word = ""], flags }: Bootstrap, config: Config, daemon: Control): Promise<number> {
  const printer = createPrinter(flags, config);
  const master = hostsContext(config, daemon);
  const hosts = chooseHosts(await Roster.read(master), hostTarget(word, flags));
  const enrolment: Enrolment = {
    ...{ master, daemon, grains: flags.grain, labels: parseLabels(flags.label) },
    address: publicAddress(config, flags.master),
    binary: await findBinary(config),
    onStage: ({ id }, stage) => tell(`${id}: ${stage}`),
  };
  const { keys } = await daemon.call<typeof cli.keys>("cli.keys", {});
  const accepted = new Map(
    keys.flatMap(({ id, publicKey, status }) => (status === "accepted" ? [[id, { id, publicKey }]] : [])),
  );
  tell(`Enrolling ${hosts.length} host${hosts.length > 1 ? "s" : ""} with the master ${enrolment.address}.`);
  let done = 0;
  const endings = await inLanes(config, hosts, async (host) => {
    const ending = await endingOf(host, enrolment, accepted.get(host.id));
    tell(`${host.id}: ${ending.status} (${++done}/${hosts.length})`);
    return [host.id, ending] as const;
  });
  const failed = endings.flatMap(([id, { result }]) => (result ? [] : id));
  await printer.print(toDict(new Map(endings)));
  if (failed.length) tell(`ERROR: These hosts were not enrolled: ${failed.join(" ")}`);
  return Number(failed.length > 0);
}

export async function bootstrap(invocation: Bootstrap): Promise<number> {
  const { flags, load } = invocation;
  const malformed = flags.grain.find((word) => !splitKeyword(word));
  if (malformed !== undefined) throw new ExitError(`--grain must be NAME=VALUE, not '${malformed}'.`, USAGE);
  const config = await loadForHosts(flags, load);
  const daemon = await connectControl(config);
  return enrolAll(invocation, config, daemon).finally(() => daemon.close());
}
