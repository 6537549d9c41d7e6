// The beacons that one worker holds open between the daemon's requests.
import type { WritingContext } from "../../shared/functions/context.ts";
import { toValue, type Value } from "../../shared/values/value.ts";
import { stateActivity } from "../modules/state/turns.ts";
import type { Watch } from "./beacon.ts";
import { openBeacon } from "./open.ts";
import { readSettings } from "./settings.ts";

interface Open {
  readonly watch: Promise<Watch>;
  /** From `stateActivity`, at the last look. */
  mark?: string;
}

export class Lookout {
  readonly #open = new Map<string, Open>();

  async look(name: string, written: Value, context: WritingContext): Promise<Value> {
    const settings = readSettings(name, written);
    const open = this.#open.get(name) ?? { watch: openBeacon(settings, context) };
    this.#open.set(name, open);
    const watch = await open.watch.catch((error) => {
      // A sync may yet bring its module.
      if (this.#open.get(name) === open) this.#open.delete(name);
      throw error;
    });
    if (!settings.disable_during_state_run) return toValue(await watch.look(context));
    if (!watch.forget) return stateActivity(context).isRunning ? [] : toValue(await watch.look(context));
    // A state run can begin and end between two looks.
    const events = await watch.look(context);
    const { isRunning, mark } = stateActivity(context);
    const wasQuiet = !isRunning && mark === open.mark;
    open.mark = mark;
    if (!wasQuiet) watch.forget();
    return wasQuiet ? toValue(events) : [];
  }

  end(name: string): void {
    const { watch } = this.#open.get(name) ?? {};
    this.#open.delete(name);
    watch?.then((one) => one.close?.()).catch(() => {});
  }
}
