// The one way to `salt://` files, whether they are on this machine or on the master.
// A path is relative to the roots and has no `salt://`; one that would leave the roots is not found.

export interface ServedFile {
  readonly size: number;
  /** Permission bits. */
  readonly mode: number;
  /** Of the content, in hex. */
  readonly sha256: string;
}

export interface Listing {
  /** Each sorted, and relative to the roots. */
  readonly files: readonly string[];
  readonly directories: readonly string[];
  readonly emptyDirectories: readonly string[];
  /** Each link's path, with the text of its target. */
  readonly symlinks: ReadonlyMap<string, string>;
}

export interface FileClient {
  environments(): Promise<string[]>;
  /** All that lies below a folder, or in the whole environment. */
  list(saltenv: string, folder?: string): Promise<Listing>;
  stat(path: string, saltenv: string): Promise<ServedFile | undefined>;
  /** The whole content, for templates and SLS files. */
  read(path: string, saltenv: string): Promise<Uint8Array | undefined>;
  /** A path on this machine that holds the content, to be read only. It streams, and an unchanged file is not sent. */
  cache(path: string, saltenv: string): Promise<string | undefined>;
}
