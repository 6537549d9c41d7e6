// The hosts file. Its lines keep their order and their comments.
import { isIP } from "node:net";
import { UserError } from "../../../shared/errors.ts";
import { call } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { str } from "../../../shared/values/repr.ts";
import { readLines, writeLines } from "../file/lines.ts";

/** A blank line or a comment has no address. */
export interface Row {
  readonly line: string;
  readonly ip?: string;
  readonly names: readonly string[];
  readonly comment?: string;
}

export const namesIn = (written: string): string[] => written.match(/\S+/g) ?? [];

function rowOf(line: string): Row {
  const [fields = "", comment] = line.split(/#(.*)/s);
  const [ip, ...names] = namesIn(fields);
  return { line, ip, names, comment: comment?.trim() || undefined };
}

/** No row, if there are no names. */
function written(ip: string, names: readonly string[], comment: string | undefined): Row[] {
  if (comment?.includes("\n") || names.some((name) => name.includes("#")))
    throw new UserError("A host's name cannot hold '#', nor its comment a line break.");
  return names.length ? [rowOf(`${ip}\t\t${names.join(" ")}${comment ? `\t\t# ${comment}` : ""}`)] : [];
}

export class HostsFile {
  rows: Row[];

  constructor(readonly file: string) {
    this.rows = readLines(file).map(rowOf);
  }

  get lines(): string[] {
    return this.rows.map(({ line }) => line);
  }

  #of(ip: string): Row[] {
    return this.rows.filter((row) => row.ip === ip);
  }

  /** Rewrites the rows of an address, which is given one if it has none. */
  #rewrite(ip: string, edit: (row: Row, isFirst: boolean) => Row[]): void {
    if (!this.#of(ip).length) {
      if (!isIP(ip)) throw new UserError(`'${ip}' is not an IP address.`);
      this.rows.push({ line: "", ip, names: [] });
    }
    const [first] = this.#of(ip);
    this.rows = this.rows.flatMap((row) => (row.ip === ip ? edit(row, row === first) : row));
  }

  /** The layout that Salt gives the whole file when it adds a name or a comment. */
  #tidy(): void {
    this.rows = this.rows
      .filter(({ line }) => line.trim())
      .flatMap((row) => (row.ip && row.names.length ? written(row.ip, row.names, row.comment) : row));
  }

  namesOf(ip: string): string[] {
    return this.#of(ip).flatMap(({ names }) => names);
  }

  addressesOf(name: string): string[] {
    return [...new Set(this.rows.flatMap(({ ip, names }) => (ip && names.includes(name) ? ip : [])))];
  }

  commentOf(ip: string): string | undefined {
    return this.#of(ip).findLast(({ comment }) => comment)?.comment;
  }

  /** Each of these three gives whether it changed anything. */
  add(ip: string, wanted: readonly string[]): boolean {
    const added = wanted.filter((name) => !this.namesOf(ip).includes(name));
    if (!added.length) return false;
    this.#rewrite(ip, (row, isFirst) => (isFirst ? written(ip, [...row.names, ...added], row.comment) : [row]));
    this.#tidy();
    return true;
  }

  remove(ip: string, unwanted: readonly string[]): boolean {
    const holds = ({ names }: Row): boolean => names.some((name) => unwanted.includes(name));
    if (!this.#of(ip).some(holds)) return false;
    this.#rewrite(ip, (row) =>
      holds(row)
        ? written(
            ip,
            row.names.filter((name) => !unwanted.includes(name)),
            row.comment,
          )
        : [row],
    );
    return true;
  }

  setComment(ip: string, comment: string): boolean {
    const target = this.#of(ip).findLast((row) => row.comment) ?? this.#of(ip)[0];
    if (!target || (target.comment ?? "") === comment.trim()) return false;
    this.#rewrite(ip, (row) => (row === target ? written(ip, row.names, comment.trim()) : [row]));
    this.#tidy();
    return true;
  }

  setNames(ip: string, names: readonly string[], comment?: string): void {
    this.#rewrite(ip, (_, isFirst) => (isFirst ? written(ip, names, comment) : []));
  }

  save(): void {
    writeLines(this.file, this.lines, { mode: 0o644 });
  }
}

export const openHosts = async (context: Context): Promise<HostsFile> =>
  new HostsFile(str(await call(context, "config.option", ["hosts.file"])));
