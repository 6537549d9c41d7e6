// `minion doctor`: each step from this machine to an accepted key. It changes nothing here or on the master.
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import type { Invocation } from "../../shared/cli/command.ts";
import type { Config } from "../../shared/config/config.ts";
import { codeOf, messageOf, UserError } from "../../shared/errors.ts";
import { writeOut } from "../../shared/output/stdout.ts";
import { defuse } from "../../shared/output/style.ts";
import { type Dialled, dial, type Identity } from "../../shared/protocol/dial.ts";
import { generateKeyPair, readPrivateKey } from "../../shared/protocol/key-text.ts";
import { PROTOCOL_VERSION, type Standing } from "../../shared/protocol/messages.ts";
import { checkId, keyFile, loadIdentity, signerOf, tokenFile, tokenToOffer } from "../daemon/identity.ts";
import { type Address, describeStatus, masterAddresses, nameOf, TOKEN_FAULTS } from "../daemon/masters.ts";
import { checkMaster, namedMasters, pinnedMaster, WrongMasterError } from "../daemon/pin.ts";
import { withDaemon } from "../daemon/socket.ts";
import { findInitSystem } from "./service.ts";

export type Finding = readonly [verdict: "ok" | "warn" | "FAIL", subject: string, text: string];

const PORT_LIMIT_MS = 10_000;
const CLOCK_LIMIT_SECONDS = 60;

async function checkDaemon(config: Config): Promise<Finding> {
  if (config.written.get("master_type") === "disable") {
    return ["FAIL", "daemon", "With 'master_type: disable' it dials no master. Remove that option."];
  }
  if (await withDaemon(config, async () => {})) return ["ok", "daemon", "It is running."];
  const init = findInitSystem(false);
  const start = fs.existsSync(init.file)
    ? `'${init.control("start").join(" ")}'`
    : "'minion install' or 'minion serve'";
  return ["FAIL", "daemon", `It is not running. Start it with ${start}.`];
}

async function checkName({ host }: Address): Promise<Finding> {
  try {
    const found = await lookup(host, { all: true });
    return ["ok", "name", `${host} is ${found.map(({ address }) => address).join(", ")}.`];
  } catch (error) {
    return [
      "FAIL",
      "name",
      `${host} has no address (${codeOf(error)}). Mend DNS or /etc/hosts, or the option 'master'.`,
    ];
  }
}

async function checkPort(address: Address): Promise<Finding> {
  const socket = net.connect(address);
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(PORT_LIMIT_MS) });
    return ["ok", "port", `${nameOf(address)} is open.`];
  } catch (error) {
    const text =
      codeOf(error) === "ECONNREFUSED"
        ? `Nothing listens on ${nameOf(address)}. Start the master, and compare its options ret_port and interface.`
        : `${nameOf(address)} is out of reach (${error instanceof Error && error.name === "AbortError" ? "no answer" : codeOf(error)}). Check the routes, and open the port in each firewall on the way.`;
    return ["FAIL", "port", text];
  } finally {
    socket.destroy();
  }
}

function describeTrust(config: Config, shown: string): Finding {
  if (namedMasters(config).length || pinnedMaster(config)) return ["ok", "fingerprint", `${shown} is trusted.`];
  const remedy = "Compare it with 'master keys finger master.pub' there, and put it in the option master_finger.";
  return ["warn", "fingerprint", `No master is pinned, so ${shown} will be trusted as the first one seen. ${remedy}`];
}

/** A minion that has no key yet asks with one that is thrown away. */
function identityOf(config: Config): Identity {
  if (fs.existsSync(keyFile(config))) return loadIdentity(config);
  return { id: config.id, ...signerOf(readPrivateKey(generateKeyPair().privateKey) as Buffer) };
}

export function judgeMaster({ version, time }: Pick<Standing, "version" | "time">, now = Date.now()): Finding[] {
  const apart = Math.round((now - time) / 1000);
  const skew = `This clock is ${Math.abs(apart)} s ${apart > 0 ? "ahead of" : "behind"} the master's.`;
  return [
    version >= PROTOCOL_VERSION
      ? ["ok", "protocol", `The master serves version ${PROTOCOL_VERSION}.`]
      : [
          "FAIL",
          "protocol",
          `This minion speaks version ${PROTOCOL_VERSION}, and the master only up to ${version}. Upgrade the master.`,
        ],
    Math.abs(apart) <= CLOCK_LIMIT_SECONDS
      ? ["ok", "clock", `It is within ${CLOCK_LIMIT_SECONDS} s of the master's.`]
      : [
          "warn",
          "clock",
          `${skew} The link works, but logs will disagree, and tokens expire by the master's. Turn NTP on at both.`,
        ],
  ];
}

function* judgeKey(config: Config, name: string, identity: Identity, standing: Standing): Iterable<Finding> {
  const { status, tokenFault, isConnected } = standing;
  const hasToken = status !== "accepted" && fs.existsSync(tokenFile(config));
  if (hasToken && !tokenToOffer(config))
    yield ["FAIL", "token", "It is offered only to a master named in master_finger. Set that option."];
  else if (tokenFault) yield ["FAIL", "token", TOKEN_FAULTS[tokenFault]];
  else if (hasToken) yield ["ok", "token", "It is good, and is used when the daemon next connects."];
  if (!status)
    yield ["FAIL", "key", `The master has no key for ${identity.id}. A running daemon offers it within seconds.`];
  else if (status !== "accepted")
    yield ["FAIL", "key", `It is ${status}. ${describeStatus({ name, status, identity })}`];
  else {
    yield ["ok", "key", `It is accepted for ${identity.id}.`];
    if (isConnected) yield ["ok", "link", "The master can send it jobs."];
    else
      yield [
        "warn",
        "link",
        "The master has no link from the daemon. If that lasts, restart the daemon and read its log.",
      ];
  }
}

/** Each step needs the one before it. */
async function* examine(config: Config, address: Address): AsyncIterable<Finding> {
  for (const check of [checkName, checkPort]) {
    const finding = await check(address);
    yield finding;
    if (finding[0] === "FAIL") return;
  }
  let shown = "";
  let dialled: Dialled;
  const tls: Finding = ["ok", "TLS", "It speaks TLS 1.3."];
  try {
    dialled = await dial({
      ...address,
      trust(fingerprint, earlier) {
        shown = fingerprint;
        checkMaster(config, fingerprint, earlier);
      },
    });
  } catch (error) {
    const other = "Another program, such as Salt's master, may have the port; a proxy must pass TLS through.";
    const compare =
      "Compare it with 'master keys finger master.pub' there; if they agree, give it to 'minion install --fingerprint'.";
    if (!shown)
      yield ["FAIL", "TLS", `There was no TLS 1.3 handshake (${codeOf(error) ?? messageOf(error)}). ${other}`];
    else if (error instanceof WrongMasterError) yield* [tls, ["FAIL", "fingerprint", `${error.message} ${compare}`]];
    else yield* [tls, ["FAIL", "protocol", `It is not a master of Saltern's (${messageOf(error)}). ${other}`]];
    return;
  }
  try {
    yield* [tls, describeTrust(config, shown)];
    const identity = identityOf(config);
    const standing = await dialled.inquire(identity, tokenToOffer(config));
    yield* judgeMaster(standing);
    yield* judgeKey(config, nameOf(address), identity, standing);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    yield ["FAIL", "key", error.message];
  } finally {
    dialled.peer.close();
  }
}

export async function doctor({ load }: Invocation): Promise<number> {
  const { config } = await load();
  checkId(config);
  const addresses = masterAddresses(config);
  try {
    fs.statSync(keyFile(config), { throwIfNoEntry: false });
  } catch {
    throw new UserError(`You may not read ${keyFile(config)}. Run this as root, or as the daemon's user.`);
  }
  let hasFailed = false;
  const show = ([verdict, subject, text]: Finding): void => {
    hasFailed ||= verdict === "FAIL";
    writeOut(`${verdict.padEnd(6)}${subject.padEnd(13)}${defuse(text)}\n`);
  };
  show(await checkDaemon(config));
  for (const address of addresses) {
    if (addresses.length > 1) writeOut(`\n${nameOf(address)}\n`);
    for await (const finding of examine(config, address)) show(finding);
  }
  return Number(hasFailed);
}
