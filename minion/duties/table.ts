// A minion's schedule, or its beacons: the pillar's entries, the configuration's over them, and what functions changed.
import fs from "node:fs";
import path from "node:path";
import type { Config } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import { readIfThere, replaceFile } from "../../shared/host/atomic.ts";
import { dumpYaml } from "../../shared/render/yaml/dump.ts";
import { loadYaml } from "../../shared/render/yaml/load.ts";
import { type Dict, equal, isDict, toDict, truthy, type Value } from "../../shared/values/value.ts";
import { type Subject, savedFile, unsavedFile } from "./files.ts";

/** The jobs that Salt schedules for itself, and leaves in `minion.d/_schedule.conf`. */
const SALTS_OWN = /^__(mine_interval|master_alive|master_failback|ping_master|proxy_keepalive|update_grains)/;

function mappingOf(value: Value | undefined, what: string): Dict {
  if (!truthy(value)) return new Map();
  if (!isDict(value)) throw new UserError(`${what} must be a mapping, with an entry for each name.`);
  return new Map([...value].filter(([name]) => !SALTS_OWN.test(String(name))));
}

export class Table {
  /** `onFault` hears of a source that cannot be read, which then counts as empty. Without it, that is thrown. */
  constructor(
    private readonly config: Config,
    private readonly subject: Subject,
    private readonly pillar: Dict,
    private readonly onFault?: (error: unknown) => void,
  ) {}

  get fromPillar(): Dict {
    return this.#read(() => mappingOf(this.pillar.get(this.subject), `The pillar's '${this.subject}'`));
  }

  /** All but the pillar's. */
  get own(): Dict {
    return this.#changedBy(this.#changes());
  }

  /** Whether a restart would leave this entry as it is, or as absent. */
  isSaved(name: Value): boolean {
    return equal(this.own.get(name), this.#changedBy(this.#changes(savedFile(this.config, this.subject))).get(name));
  }

  get all(): Dict {
    return new Map([...this.fromPillar, ...this.own]);
  }

  /** None removes an entry. With `save`, every change so far is kept over a restart. */
  change(entries: Dict, save: boolean): void {
    const [changes, configured] = [this.#changes(), this.#configured()];
    for (const [name, value] of entries) {
      const replaces = configured.get(name) ?? null;
      if (equal(value, replaces)) changes.delete(name);
      else changes.set(name, toDict({ value, replaces }));
    }
    const unsaved = unsavedFile(this.config, this.subject);
    const file = save ? savedFile(this.config, this.subject) : unsaved;
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    replaceFile(file, dumpYaml(changes, { sortKeys: false }), { mode: 0o600, sync: save });
    if (save) fs.rmSync(unsaved, { force: true });
  }

  #read(read: () => Dict): Dict {
    try {
      return read();
    } catch (error) {
      if (!this.onFault) throw error;
      this.onFault(error);
      return new Map();
    }
  }

  #configured(): Dict {
    return this.#read(() => mappingOf(this.config.written.get(this.subject), `The option '${this.subject}'`));
  }

  #changes(only?: string): Dict {
    const files = only ? [only] : [unsavedFile, savedFile].map((fileOf) => fileOf(this.config, this.subject));
    return this.#read(() => {
      for (const file of files) {
        const bytes = readIfThere(file);
        if (bytes) return mappingOf(loadYaml(bytes.toString(), { file }), file);
      }
      return new Map();
    });
  }

  /** A change gives way once someone edits that entry in the configuration. */
  #changedBy(changes: Dict): Dict {
    const entries = this.#configured();
    for (const [name, change] of changes) {
      if (!isDict(change) || (entries.has(name) && !equal(entries.get(name), change.get("replaces")))) continue;
      const value = change.get("value") ?? null;
      if (value === null) entries.delete(name);
      else entries.set(name, value);
    }
    return entries;
  }
}
