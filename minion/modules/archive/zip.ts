// Zip archives, read in this process: many machines have no unzip, and a password stays off the command line.
import fs from "node:fs";
import path from "node:path";
import { Writable } from "node:stream";
import { type Entry, type FileEntry, Reader, ZipReader } from "@zip.js/zip.js/lib/zip-core-native.js";
import { messageOf, UserError } from "../../../shared/errors.ts";
import { readPart } from "../file/content.ts";
import { remove, statOf } from "../file/paths.ts";
import type { Member } from "./members.ts";

class DiskReader extends Reader<string> {
  constructor(private readonly file: string) {
    super(file);
    this.size = fs.statSync(file).size;
  }

  override async readUint8Array(offset: number, length: number): Promise<Uint8Array> {
    return new Uint8Array(readPart(this.file, Math.max(Math.min(length, this.size - offset), 0), offset));
  }
}

const entriesOf = (file: string, password?: string): Promise<Entry[]> =>
  new ZipReader(new DiskReader(file), { password, useWebWorkers: false, checkSignature: true })
    .getEntries()
    .catch((error: unknown) => {
      throw new UserError(`${file} cannot be read as a zip archive: ${messageOf(error)}.`);
    });

const modeOf = (entry: Entry): number => entry.externalFileAttributes >>> 16;
const isLink = (entry: Entry): boolean => (modeOf(entry) & fs.constants.S_IFMT) === fs.constants.S_IFLNK;

function memberOf(entry: Entry): Member {
  const { filename, encrypted } = entry;
  if (entry.directory) return { name: filename.replace(/\/*$/, "/"), kind: "dir" };
  return { name: filename, kind: isLink(entry) ? "link" : "file", encrypted };
}

/** A zip archive need not list the folders of its files, so those are added. */
export async function listZip(file: string): Promise<Member[]> {
  const members = (await entriesOf(file)).map(memberOf);
  const listed = new Set(members.map(({ name }) => name));
  const folders = new Set(members.filter(({ kind }) => kind === "file").map(({ name }) => name.replace(/[^/]*$/, "")));
  return [
    ...members,
    ...[...folders].filter((name) => name && !listed.has(name)).map((name) => ({ name, kind: "dir" as const })),
  ];
}

export const namesInZip = async (file: string): Promise<string[]> =>
  (await entriesOf(file)).map(({ filename }) => filename);

/** It is made beside its place and renamed, so that a wrong password or a damaged member spoils nothing. */
async function unpack(entry: FileEntry, target: string, mode: number | undefined): Promise<void> {
  const draft = path.join(path.dirname(target), `.saltern-${crypto.randomUUID()}`);
  try {
    if (isLink(entry)) fs.symlinkSync(Buffer.from(await entry.arrayBuffer()), draft);
    else {
      const fd = fs.openSync(draft, "wx", mode === undefined ? 0o666 : 0o600);
      await entry.getData(Writable.toWeb(fs.createWriteStream(draft, { fd })));
      if (mode !== undefined) fs.chmodSync(draft, mode);
    }
    fs.renameSync(draft, target);
  } catch (error) {
    remove(draft);
    throw new UserError(`'${entry.filename}' cannot be unpacked: ${messageOf(error)}.`);
  }
}

export interface Unzipping {
  readonly password?: string;
  readonly extract_perms: boolean;
  readonly excludes?: readonly string[];
}

/** Gives the names that it unpacked. */
export async function extractZip(
  file: string,
  folder: string,
  { password, extract_perms, excludes }: Unzipping,
): Promise<string[]> {
  const entries = (await entriesOf(file, password)).filter(({ filename }) => !excludes?.includes(filename));
  const wantedMode = (entry: Entry): number | undefined =>
    extract_perms && modeOf(entry) ? modeOf(entry) & 0o7777 : undefined;
  for (const entry of entries) {
    const target = path.join(folder, entry.filename);
    fs.mkdirSync(entry.directory ? target : path.dirname(target), { recursive: true });
    if (!entry.directory) await unpack(entry, target, wantedMode(entry));
  }
  // Folders come last, as their modes may forbid writing.
  for (const entry of entries.toReversed()) {
    const [target, mode] = [path.resolve(folder, entry.filename), wantedMode(entry)];
    if (entry.directory && mode !== undefined && statOf(target, false)?.isDirectory()) fs.chmodSync(target, mode);
  }
  return entries.map(({ filename }) => filename);
}
