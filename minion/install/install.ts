// `minion install` and `minion uninstall`.
import fs from "node:fs";
import path from "node:path";
import { ExitError, type Invocation, USAGE } from "../../shared/cli/command.ts";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { configFolder, DEFAULT_CONFIG_FOLDER } from "../../shared/config/load.ts";
import { UserError } from "../../shared/errors.ts";
import { readIfThere, replaceFile } from "../../shared/host/atomic.ts";
import { exec } from "../../shared/host/exec.ts";
import { writeOut } from "../../shared/output/stdout.ts";
import { checkId, dropToken, keyFile, loadIdentity, readKey, tokenFile, writeSecret } from "../daemon/identity.ts";
import { describeStatus, greetMasterOnce, masterAddresses } from "../daemon/masters.ts";
import type { INSTALL_FLAGS, UNINSTALL_FLAGS } from "./commands.ts";
import { isPackaged, placedFiles, placeProgram } from "./program.ts";
import { findInitSystem, type InitSystem, packagedUnit } from "./service.ts";
import { settingsFile, settingsFor, settingsText } from "./settings.ts";
import { MINION_SERVICE } from "./unit.ts";

/** The exit status when all is installed, and the minion cannot join as things are. */
const NOT_JOINED = 3;

const say = (line: string): void => writeOut(`${line}\n`);

function requireRoot(): void {
  if (process.getuid?.() !== 0) throw new UserError("This changes the system's services. Run it as root.");
}

/** A service must not inherit the variables of whoever installs it. */
const SURROUNDINGS = { cwd: "/", cleanEnv: true, env: { PATH: process.env.PATH, HOME: process.env.HOME } };

const succeeds = async (argv: readonly string[]): Promise<boolean> => (await exec(argv, SURROUNDINGS)).status === 0;

async function run(argv: readonly string[] | undefined): Promise<void> {
  if (argv) await exec(argv, { ...SURROUNDINGS, check: true });
}

/** Whether it had to be written. */
function keepFile(file: string, text: string, mode: number): boolean {
  if (readIfThere(file)?.toString() === text) return false;
  replaceFile(file, text, { mode, sync: true, makeFolders: true });
  say(`Wrote ${file}.`);
  return true;
}

function readToken(given: string | undefined): string | undefined {
  const token = (given === "-" ? fs.readFileSync(0, "utf8") : given)?.trim();
  if (token === undefined || /^\w{1,32}\.\w{1,128}$/.test(token)) return token;
  throw new ExitError("--token must be the whole token that 'master keys token' printed, with its dot.", USAGE);
}

/** The text of a pre-seeded key, unless the minion has it already. */
function readSeededKey(config: Config, file: string | undefined): string | undefined {
  if (file === undefined) return undefined;
  const [given, held] = [readKey(file), readKey(keyFile(config))];
  if (!given) throw new UserError(`There is no file ${file}.`);
  if (!held) return fs.readFileSync(file, "utf8");
  if (Buffer.compare(given.publicKey, held.publicKey) === 0) return undefined;
  throw new UserError(`This minion has another key. To replace it, remove ${keyFile(config)} first.`);
}

/** Whether the service's definition changed. */
async function defineService(init: InitSystem, command: readonly string[], directory: string): Promise<boolean> {
  const isUsual = directory === DEFAULT_CONFIG_FOLDER;
  const isProvided = init.name === "systemd" && isUsual && isPackaged() && packagedUnit() !== undefined;
  const text = init.text([...command, "serve", ...(isUsual ? [] : ["-c", directory])]);
  const hasChanged = !isProvided && keepFile(init.file, text, init.mode);
  await run(init.reread);
  await run(init.enable);
  if (!init.enable) say(`Nothing here starts services at boot. Have '${init.file} start' run then.`);
  return hasChanged;
}

/** Offers the key as the daemon does, and says what comes next. */
async function join(config: Config): Promise<number> {
  const greeted = await greetMasterOnce(config).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    throw new ExitError(
      `It has not joined. ${error.message} The service keeps trying; see 'minion doctor'.`,
      NOT_JOINED,
    );
  });
  greeted.peer.close();
  if (greeted.status === "accepted")
    say(`${config.id} has joined ${greeted.name}. There, try: master exec ${config.id} test.ping`);
  else if (greeted.status === "pending" && !greeted.tokenFault) say(describeStatus(greeted));
  else throw new ExitError(`It has not joined. ${describeStatus(greeted)}`, NOT_JOINED);
  return 0;
}

export async function install({ flags, load }: Invocation<typeof INSTALL_FLAGS>): Promise<number> {
  requireRoot();
  process.umask(0o022);
  const directory = configFolder(flags.configDir);
  const [settings, token] = [settingsFor(directory, flags), readToken(flags.token)];
  fs.mkdirSync(directory, { recursive: true });
  const { config: planned } = await load(settings);
  checkId({ ...planned, id: flags.id ?? planned.id });
  masterAddresses(planned);
  const key = readSeededKey(planned, flags.key);

  const program = placeProgram();
  if (program.hasChanged) say(`Copied the minion to ${program.command[0]}.`);
  const isReconfigured = keepFile(settingsFile(directory), settingsText(settings), 0o644);
  const { config, log } = await load();
  for (const name of ["master", "master_finger", "id"].filter((one) => settings.has(one))) {
    const file = config.places.get(name)?.file;
    if (file !== settingsFile(directory)) log.warning(`${file} also sets '${name}', and wins.`);
  }
  if (key) writeSecret(keyFile(config), key);
  if (token) writeSecret(tokenFile(config), token);
  const init = findInitSystem(flags.noStart);
  const isRedefined = await defineService(init, program.command, directory);
  if (flags.noStart) {
    say(`The service ${MINION_SERVICE} (${init.name}) is not started. It joins when it first does.`);
    return 0;
  }
  loadIdentity(config);
  const isRunning = await succeeds(init.status);
  const isCurrent = isRunning && !(program.hasChanged || isReconfigured || isRedefined || key);
  if (!isCurrent) await run(init.control(isRunning ? "restart" : "start"));
  say(`The service ${MINION_SERVICE} (${init.name}) ${isCurrent ? "runs already" : "is started"}.`);
  return join(config);
}

export async function uninstall({ flags, load }: Invocation<typeof UNINSTALL_FLAGS>): Promise<void> {
  requireRoot();
  const { config } = await load();
  const systems = [findInitSystem(false), findInitSystem(true)];
  const init = systems.find(({ name, file }) => fs.existsSync(file) || (name === "systemd" && packagedUnit()));
  if (init) {
    // A service that waits to be started again is stopped too; only one that goes on running is a failure.
    if (!(await succeeds(init.control("stop"))) && (await succeeds(init.status))) await run(init.control("stop"));
    if (init.disable) await succeeds(init.disable);
  }
  dropToken(config);
  const purged = flags.purge ? (["keys", "data", "cache", "run"] as const).map((one) => ownFolder(config, one)) : [];
  const files = [...(init ? [init.file] : []), settingsFile(config.directory), ...placedFiles(), ...purged].filter(
    fs.existsSync,
  );
  for (const file of files) {
    fs.rmSync(file, { recursive: true });
    say(`Removed ${file}.`);
  }
  const folder = path.dirname(settingsFile(config.directory));
  if (fs.existsSync(folder) && !fs.readdirSync(folder).length) fs.rmdirSync(folder);
  await run(init?.reread);
  if (fs.existsSync(keyFile(config)))
    say(`The key stays in ${ownFolder(config, "keys")}, for a later install. --purge removes it.`);
  say(
    init || files.length
      ? `To make the master forget it, run there: master keys delete ${config.id}`
      : "Nothing was installed.",
  );
}
