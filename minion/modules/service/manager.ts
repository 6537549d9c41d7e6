// What systemd, OpenRC and plain init scripts have in common.
import fs from "node:fs";
import { kind } from "../../../shared/functions/args.ts";
import { which } from "../../../shared/host/exec.ts";
import { str } from "../../../shared/values/repr.ts";
import { isFolder } from "../file/paths.ts";

export type Action = "start" | "stop" | "restart" | "reload" | "force-reload" | "full-restart";

export interface Service {
  readonly exists: boolean;
  readonly running: boolean;
  /** Whether it starts at boot. */
  readonly enabled: boolean;
  /** It is neither enabled nor disabled by itself: another unit starts it. */
  readonly fixed?: boolean;
  /** Its definition has changed since the manager read it. */
  readonly stale?: boolean;
}

export interface ServiceManager {
  readonly name: string;
  /** The manager is installed and not running, as while an image is built: nothing can be started or stopped. */
  readonly offline?: boolean;
  /** `sig` is a pattern for the command line of its process. */
  look(service: string, sig?: string): Promise<Service>;
  /** The id of its main process, if that can be told. */
  mainPid(service: string, sig?: string): Promise<number | undefined>;
  act(action: Action, service: string, noBlock?: boolean): Promise<void>;
  setEnabled(service: string, enabled: boolean): Promise<void>;
  list(which: "all" | "enabled" | "disabled" | "running"): Promise<string[]>;
}

/** A name is never a path or an option. */
export const serviceName = kind("a service's name", (value) =>
  /^[^\s/-][^\s/]*$/.test(str(value)) ? str(value) : undefined,
);

export const isBootedWithSystemd = (): boolean => isFolder("/run/systemd/system");

export const namesIn = (folder: string): string[] => (isFolder(folder) ? fs.readdirSync(folder) : []);

export const sorted = (names: Iterable<string>): string[] => [...new Set(names)].sort();

export const SCRIPTS = "/etc/init.d";

const NOT_SERVICES = /^(rc|rcS|functions(\.sh)?|skeleton)$|\.(dpkg-\w+|rpm(new|save))$/;

export const hasScript = (service: string, root = ""): boolean => which(`${root}${SCRIPTS}/${service}`) !== undefined;

export const scriptNames = (root = ""): string[] =>
  sorted(namesIn(root + SCRIPTS).filter((name) => !NOT_SERVICES.test(name) && hasScript(name, root)));
