// The returners that stay on this machine.
import fs from "node:fs";
import path from "node:path";
import { jsonLines, type Returner } from "./returner.ts";

/** Syslog's sockets take no longer datagram everywhere. `logger` splits a longer line. */
const LONGEST_MESSAGE = 64_000;

export const rawfile: Returner<"rawfile_json"> = async (records, { filename }) => {
  await fs.promises.mkdir(path.dirname(filename), { recursive: true });
  const file = await fs.promises.open(filename, "a", 0o600);
  try {
    // One write, where appendFile makes several: the lines of other processes cannot get in between.
    const bytes = Buffer.from(jsonLines(records));
    for (let done = 0; done < bytes.length; ) done += (await file.write(bytes, done)).bytesWritten;
  } finally {
    await file.close();
  }
};

/** Through `logger`, as Node cannot open a Unix datagram socket. */
export const syslog: Returner<"syslog"> = async (records, settings, { config, exec }) => {
  const priority = [settings.facility, settings.level].map((name) => name.slice(4).toLowerCase()).join(".");
  const argv = [
    ...["logger", `--socket=${settings.socket}`, "--socket-errors=on", `--size=${LONGEST_MESSAGE}`],
    ...[`--priority=${priority}`, `--tag=${settings.tag ?? `salt-${config.role}`}`],
    ...(settings.options.includes("LOG_PID") ? [`--id=${process.pid}`] : []),
  ];
  await exec(argv, { input: jsonLines(records), check: true, timeoutSeconds: 20 });
};
