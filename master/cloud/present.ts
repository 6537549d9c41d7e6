// Brings one resource to what is wanted: create, update or replace. Each is safe to repeat after a kill.
import { randomUUID } from "node:crypto";
import { messageOf } from "../../shared/errors.ts";
import type { Context } from "../../shared/functions/context.ts";
import { journalOf, LostError } from "../../shared/functions/journal.ts";
import { change, deferred, failed, isPending, type Plan, type Report } from "../../shared/functions/state.ts";
import type { Data } from "../../shared/values/value.ts";
import { type Account, isOurs } from "./accounts.ts";
import { awaitMinion, type Invited, invite } from "./enrol.ts";
import {
  type Field,
  type Found,
  type Kind,
  MINION_LABEL,
  OWNER_LABEL,
  type Resources,
  type Specs,
} from "./provider.ts";
import { remove } from "./remove.ts";
import { accountOf, differences, outputsOf, resourcesOf, titleOf, type Wanted } from "./wanted.ts";

type Action = "create" | "update" | "replace";
type Changes = Record<string, Data>;

const DONE = { create: "created", update: "updated", replace: "replaced" };
const HOLDS_DATA: readonly Kind[] = ["disk", "instance"];

/** Stored before the first request, so that a repeat after a crash sends the very same one. */
interface Intent extends Partial<Invited> {
  readonly token: string;
}

const isShrinking = (wanted: unknown, actual: unknown): boolean =>
  typeof wanted === "number" && typeof actual === "number" && wanted < actual;

class Converger<K extends Kind> {
  readonly #resources: Resources<K>;
  readonly #title: string;
  readonly #warnings: string[] = [];

  constructor(
    private readonly context: Context,
    private readonly account: Account,
    private readonly wanted: Wanted<K>,
  ) {
    this.#resources = resourcesOf(account, wanted.kind);
    this.#title = `The ${titleOf(wanted)}`;
  }

  async plan(): Promise<Plan> {
    const found = await this.#resources.find(this.wanted.address);
    const spec = (await this.#resources.normalise?.(this.wanted.spec, found)) ?? this.wanted.spec;
    const made = { created: this.wanted.address.name, ...withoutEmptyLists(spec) };
    if (!found || (found.unfinished && isOurs(this.account, found))) {
      return this.#change("create", made, () => this.#create(spec, !found));
    }
    // It was made just before a crash: what waits for its change must still hear of it.
    if (journalOf(this.context).recorded("intent")) return this.#change("create", made, async () => found);
    return this.#planExisting(found, spec);
  }

  #planExisting(found: Found<K>, spec: Specs[K]): Plan {
    const changed = differences<K>(spec, found.spec);
    const pair = (old: unknown, next: unknown): Data => ({ old: (old ?? null) as Data, new: next as Data });
    const changes: Changes = Object.fromEntries(changed.map((field) => [field, pair(found.spec[field], spec[field])]));
    const isFixed = (field: Field<K>): boolean =>
      this.#resources.replaces.includes(field) || (/size$/.test(field) && isShrinking(spec[field], found.spec[field]));
    if (changed.some(isFixed)) return this.#planReplacement(found, spec, changed.filter(isFixed), changes);
    const labels = Object.entries(isOurs(this.account, found) ? (this.wanted.labels ?? {}) : {});
    const stale = labels.filter(([name, value]) => found.labels[name] !== value);
    for (const [name, value] of stale) changes[name] = pair(found.labels[name], value);
    if (!changed.length && !stale.length) return this.#planNothing(found);
    const update = async (): Promise<Found<K>> => {
      const updated = changed.length ? await this.#resources.update(found, spec, changed) : found;
      if (stale.length) await this.#resources.label(updated, { ...updated.labels, ...this.wanted.labels });
      return updated;
    };
    // An instance that is stopped for a change may come back with another address.
    const moving = Object.fromEntries(
      [...changed, ...(changed.includes("type" as Field<K>) ? ["ip"] : [])].map((name) => [name, undefined]),
    );
    return this.#change("update", changes, update, { ...outputsOf(found), ...moving });
  }

  #planReplacement(found: Found<K>, spec: Specs[K], fields: readonly string[], changes: Changes): Plan {
    const { kind, allowReplace } = this.wanted;
    const why = `${this.#title} would have to be replaced to change its ${fields.join(" and ")}`;
    const told = fields
      .map((field) => `\n${field}: ${found.spec[field as Field<K>]} -> ${spec[field as Field<K>]}`)
      .join("");
    if (!isOurs(this.account, found)) return failed(`${why}, and this master did not make it.${told}`);
    if (HOLDS_DATA.includes(kind) && !allowReplace) {
      return failed(`${why}, and it holds data. To allow that, give 'allow_replace: True'.${told}`);
    }
    return this.#change("replace", changes, async () => {
      await remove(this.context, this.account, kind, found, (spec as Specs["instance"]).delete_disk);
      return this.#create(spec, true);
    });
  }

  /** An earlier run may have been cut off while it waited for the minion, so this one waits too. */
  #planNothing(found: Found<K>): Plan {
    const report = { result: true, comment: `${this.#title} is as declared.`, extra: { outputs: outputsOf(found) } };
    return deferred(
      () => report,
      () => this.#finish(report),
    );
  }

  #change(action: Action, changes: Changes, work: () => Promise<Found<K>>, known?: Changes): Plan {
    const { address, minion } = this.wanted;
    const apply = async (): Promise<Report> => {
      const outputs = outputsOf(await work());
      const comment = `${this.#title} was ${DONE[action]}.`;
      return this.#finish({ changes, comment, warnings: this.#warnings, extra: { outputs } });
    };
    const enrols = minion && action !== "update" ? address.name : undefined;
    const extra = { action, enrols, outputs: known ?? { name: address.name } };
    return { ...change(changes, apply, `${this.#title} would be ${DONE[action]}.`), extra };
  }

  async #finish(report: Report): Promise<Report> {
    const { address, minion } = this.wanted;
    if (minion?.waitSeconds === undefined) return report;
    const fault = await awaitMinion(this.context, address.name, minion.waitSeconds).catch(messageOf);
    return fault ? { ...report, result: false, comment: `${report.comment} ${fault}` } : report;
  }

  async #intent(isFresh: boolean): Promise<Intent> {
    const [journal, { address, minion }] = [journalOf(this.context), this.wanted];
    const form = async (): Promise<Intent> => ({
      token: randomUUID(),
      ...(minion && (await invite(this.context, this.account, { id: address.name, isFresh }, minion))),
    });
    const intent = await journal.step("intent", form, { idempotent: true });
    // A step that is not idempotent starts only when the journal is on disk. This one has nothing to lose.
    await journal
      .step("stored", () => true)
      .catch((error: unknown) => {
        if (!(error instanceof LostError)) throw error;
      });
    return intent;
  }

  async #create(spec: Specs[K], isFresh: boolean): Promise<Found<K>> {
    const { kind, address, options } = this.wanted;
    const { token, enrolment, warnings = [] } = await this.#intent(isFresh);
    this.#warnings.push(...warnings);
    const labels = {
      ...this.wanted.labels,
      ...(enrolment && { [MINION_LABEL]: "true" }),
      [OWNER_LABEL]: this.account.owner,
    };
    const keeping = kind === "instance" ? { delete_disk: (spec as Specs["instance"]).delete_disk ?? false } : {};
    return this.#resources.create({ address, spec: { ...spec, ...keeping }, labels, token, enrolment, options });
  }
}

const withoutEmptyLists = (spec: object): Changes =>
  Object.fromEntries(Object.entries(spec).filter(([, value]) => !Array.isArray(value) || value.length));

export async function planPresent<K extends Kind>(context: Context, wanted: Wanted<K>): Promise<Plan> {
  if ([wanted.choice.provider, ...Object.values(wanted.address)].some(isPending)) {
    return change({}, () => {}, `Where the ${titleOf(wanted)} belongs is known only in the run.`);
  }
  const plan = await new Converger(context, await accountOf(context, wanted.choice), wanted).plan();
  return { ...plan, warnings: wanted.warnings };
}
