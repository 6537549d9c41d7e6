import fs from "node:fs";
import { UserError } from "../../../../shared/errors.ts";
import { isWebUrl } from "../../../../shared/files/source.ts";
import { withoutCredentials } from "../../../../shared/files/url.ts";
import type { Context } from "../../../../shared/functions/context.ts";
import { expandGlob } from "../../../../shared/host/glob.ts";
import { request } from "../../../../shared/host/http.ts";
import { str } from "../../../../shared/values/repr.ts";
import { type Data, equal } from "../../../../shared/values/value.ts";
import { ifPossible } from "../possible.ts";
import { refreshIndex } from "../system.ts";
import {
  addKeys,
  fetchKeys,
  KEYRINGS,
  type KeySource,
  missingIds,
  newKeys,
  removeKey,
  trustedKeyrings,
} from "./apt-keys.ts";
import {
  addEntry,
  describeSource,
  type Entry,
  editEntries,
  formatSource,
  isSamePlace,
  MAIN_LIST,
  overlaps,
  readEntries,
  requireSourceLine,
  type Source,
} from "./apt-sources.ts";
import type { Locating, Repositories, Settings } from "./arguments.ts";

interface Ppa {
  readonly owner: string;
  readonly archive: string;
}

/** Elsewhere than on Ubuntu and its kin, `ppa` gives way to the name, so that one state can serve both. */
function ppaOf(name: string, { ppa }: Locating, { grains }: Context): Ppa | undefined {
  const isUbuntu = ["Ubuntu", "Mint", "neon", "Pop"].includes(str(grains.get("os") ?? ""));
  const written = isUbuntu && ppa ? ppa : /^ppa:/.test(name) ? name : undefined;
  if (!written) return undefined;
  if (!isUbuntu) throw new UserError(`${name} is an archive for Ubuntu. Give its deb line to use it here.`);
  const [, owner, archive = "ppa"] = /^(?:ppa:)?([\w.+-]+)(?:\/([\w.+-]+))?$/.exec(written) ?? [];
  if (!owner) throw new UserError(`'${written}' is not a Launchpad archive. Write: owner/name`);
  return { owner, archive };
}

function sourceOf(name: string, where: Locating, context: Context): Source {
  const ppa = ppaOf(name, where, context);
  if (!ppa) return requireSourceLine(name);
  const host = where.ppa_auth ? `${where.ppa_auth}@private-ppa` : "ppa";
  const suite = str(context.grains.get("oscodename") ?? "");
  return requireSourceLine(`deb https://${host}.launchpadcontent.net/${ppa.owner}/${ppa.archive}/ubuntu ${suite} main`);
}

async function ppaFingerprint({ owner, archive }: Ppa, context: Context): Promise<string> {
  const url = `https://api.launchpad.net/1.0/~${owner}/+archive/ubuntu/${archive}`;
  const { status, body } = await request(url, { signal: context.job.signal });
  const found = /"signing_key_fingerprint":\s*"(\w+)"/.exec(body.toString())?.[1];
  if (!found) throw new UserError(`Launchpad named no key for ${owner}/${archive} (status ${status}). Give keyid.`);
  return found;
}

function check({ key_url, key_text, keyid, file, clean_file, allow_insecure_key }: Settings): void {
  if ([key_url, key_text, keyid?.length].filter(Boolean).length > 1) {
    throw new UserError("Give one of key_url, key_text and keyid.");
  }
  if (!allow_insecure_key && key_url?.startsWith("http:")) {
    throw new UserError("key_url is an http:// address, and allow_insecure_key is False.");
  }
  if (clean_file && !file) throw new UserError("clean_file needs file.");
  if (file?.endsWith(".sources"))
    throw new UserError(`apt reads a one-line source from a .list file, not from ${file}.`);
}

function withSettings(line: Source, wanted: Settings): Source {
  const options = new Map(line.options);
  if (wanted.architectures?.length) options.set("arch", wanted.architectures.join(","));
  if (wanted.signedby) options.set("signed-by", wanted.signedby);
  const source = requireSourceLine(
    formatSource({
      ...line,
      options,
      disabled: wanted.disabled ?? (wanted.enabled === undefined ? line.disabled : !wanted.enabled),
      dist: wanted.dist || line.dist,
      comps: wanted.comps?.length ? wanted.comps : line.comps,
      comment: wanted.comments?.join(" ").replace(/\s+/g, " ").trim() ?? line.comment,
    }),
  );
  // One such line would stop apt altogether.
  if (source.dist.endsWith("/") === source.comps.length > 0) {
    throw new UserError("A suite needs components, such as main, unless it ends with a slash. Then it takes none.");
  }
  return source;
}

/** The order of options and components, and a slash at the end of the address, mean nothing to apt. */
const meaning = ({ uri, options, comps, ...rest }: Source): string =>
  formatSource({
    ...rest,
    uri: uri.replace(/\/+$/, ""),
    options: new Map([...options].sort()),
    comps: comps.toSorted(),
  });

/** The entry that a wanted source takes the place of, and the source as it will stand there. */
function match(
  line: Source,
  wanted: Source,
  settings: Settings,
  isPpa: boolean,
): { old?: Entry; source: Source; others: Entry[] } {
  const fitted = (entry: Entry): Source => ({
    ...wanted,
    uri: isPpa && !settings.ppa_auth ? entry.uri : wanted.uri,
    comment: wanted.comment || (settings.comments ? "" : entry.comment),
  });
  const all = readEntries(settings.file);
  const near = all.filter((entry) => overlaps(entry, wanted) || overlaps(entry, line));
  const exact = near.filter((entry) => meaning(entry) === meaning(fitted(entry)));
  const active = near.filter((entry) => !entry.disabled);
  // A line that is in use must not hide behind a commented one that is as wanted.
  const old = (wanted.disabled ? active[0] : undefined) ?? exact[0] ?? active[0] ?? near[0];
  const kin = all.filter((entry) => entry !== old && !entry.disabled && overlaps(entry, { ...wanted, comps: [] }));
  return { old, source: old ? fitted(old) : wanted, others: settings.consolidate ? kin : [] };
}

function fieldChanges(old: Entry, source: Source, file: string): Record<string, Data> {
  const [before, after] = [describeSource(old), describeSource({ ...source, file })];
  const keys = Object.keys(after).filter((key) => key !== "enabled" && !equal(before[key], after[key]));
  const changed = keys.length ? keys : ["line"];
  return Object.fromEntries(changed.map((key) => [key, { old: before[key], new: after[key] }]));
}

/** A key on the web is fetched only when the line changes or its keyring is missing, so a run needs no network. */
async function lacksKey(wanted: KeySource, keyring: string | undefined, context: Context): Promise<boolean> {
  if (wanted.keyid?.length) return missingIds(wanted.keyid, keyring).length > 0;
  if (!wanted.key_url && !wanted.key_text) return false;
  if (isWebUrl(wanted.key_url ?? "")) return keyring !== undefined && !fs.existsSync(keyring);
  const keys = await ifPossible(() => fetchKeys(wanted, keyring, context));
  return !keys || newKeys(keys, keyring).length > 0;
}

async function keySource(wanted: Settings, ppa: Ppa | undefined, context: Context): Promise<KeySource> {
  if (!ppa || wanted.key_url || wanted.key_text) return wanted;
  const keyid = wanted.keyid?.length ? wanted.keyid : [await ppaFingerprint(ppa, context)];
  return { keyid, keyserver: wanted.keyserver ?? "hkps://keyserver.ubuntu.com" };
}

function writeSource(source: Source, file: string, { old, others }: ReturnType<typeof match>, alone: boolean): void {
  const stays = old?.file === file && !alone;
  const gone = [...others, ...(old && !stays ? [old] : [])].map((entry) => [entry, undefined] as const);
  editEntries(stays ? [[old, source], ...gone] : gone);
  if (!stays) addEntry(file, source, alone);
}

export const aptRepositories: Repositories = {
  list() {
    const found = new Map<string, Data[]>();
    for (const entry of readEntries()) {
      const uri = withoutCredentials(entry.uri);
      found.set(uri, [...(found.get(uri) ?? []), describeSource(entry)]);
    }
    return found;
  },

  get(name, where, context) {
    const wanted = sourceOf(name, where, context);
    const near = readEntries().filter((entry) => overlaps(entry, wanted));
    const found = near.find((entry) => !entry.disabled) ?? near[0];
    return found ? describeSource(found) : {};
  },

  async planSet(name, wanted, context) {
    check(wanted);
    const [ppa, line] = [ppaOf(name, wanted, context), sourceOf(name, wanted, context)];
    const found = match(line, withSettings(line, wanted), wanted, ppa !== undefined);
    const { old } = found;
    const keyring = found.source.options.get("signed-by")?.match(/^\/[^,]*/)?.[0];
    if (!wanted.aptkey && !keyring && (wanted.key_url || wanted.key_text || wanted.keyid?.length)) {
      throw new UserError("With aptkey: False, the line needs [signed-by=/path/to/keyring.gpg].");
    }
    const isSet = old && meaning(old) === meaning(found.source);
    const covers =
      old && wanted.consolidate && meaning({ ...old, comps: [] }) === meaning({ ...found.source, comps: [] });
    const isRight = isSet || (covers && found.source.comps.every((comp) => old.comps.includes(comp)));
    if (isRight && !(await lacksKey(wanted, keyring, context))) return undefined;

    const merged = wanted.consolidate ? [...(old ? [old] : []), ...found.others].flatMap(({ comps }) => comps) : [];
    const source = { ...found.source, comps: [...new Set([...found.source.comps, ...merged])] };
    const ppaFile = ppa && `${MAIN_LIST}.d/${ppa.owner}-${ppa.archive}-${source.dist}.list`;
    const file = wanted.file ?? old?.file ?? ppaFile ?? MAIN_LIST;
    const repo = ppa ? `ppa:${ppa.owner}/${ppa.archive}` : withoutCredentials(name);
    const keyChange = { key: { old: "", new: keyring ?? "trusted" } };
    return {
      changes: isRight ? keyChange : old ? fieldChanges(old, source, file) : { repo },
      async apply(write) {
        addKeys(await fetchKeys(await keySource(wanted, ppa, write), keyring, write), keyring);
        if (!isRight) writeSource(source, file, found, wanted.clean_file);
      },
      afterwards: (wanted.refresh_db ?? wanted.refresh ?? true) ? (write) => refreshIndex({}, write) : undefined,
    };
  },

  planRemoval(name, wanted, context) {
    const [ppa, source] = [ppaOf(name, wanted, context), sourceOf(name, wanted, context)];
    if (wanted.keyid_ppa && !ppa) throw new UserError("keyid_ppa needs a Launchpad archive.");
    const isMeant = (entry: Entry): boolean =>
      overlaps(entry, source) || (ppa !== undefined && isSamePlace(entry, source));
    const entries = readEntries(wanted.file).filter(isMeant);
    if (!entries.length) return undefined;
    const rest = (entry: Entry): Source | undefined => {
      const comps = source.comps.length && !ppa ? entry.comps.filter((comp) => !source.comps.includes(comp)) : [];
      return comps.length ? { ...entry, comps } : undefined;
    };
    const changes: Record<string, Data> = { repo: ppa ? `ppa:${ppa.owner}/${ppa.archive}` : withoutCredentials(name) };
    return {
      changes,
      async apply(write) {
        const ids = ppa && wanted.keyid_ppa ? [await ppaFingerprint(ppa, write)] : (wanted.keyid ?? []);
        editEntries(entries.map((entry) => [entry, rest(entry)]));
        const keyrings = wanted.aptkey ? trustedKeyrings() : expandGlob(`${KEYRINGS}/*`);
        const removed = ids.filter((id) => removeKey(id, keyrings));
        if (removed.length) changes.keyid = removed.join(",");
      },
    };
  },
};
