// A file of keys, which often lies in a folder that its user controls while the minion runs as root.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { accountOf } from "../../../shared/host/accounts.ts";
import { which } from "../../../shared/host/exec.ts";
import { readLines, writeLines } from "../file/lines.ts";
import { isFolder, statOf } from "../file/paths.ts";

/** A user's link must not lead root to read or write what is not that user's. */
function checkLinks(file: string): void {
  for (let step = file; step !== path.dirname(step); step = path.dirname(step)) {
    const link = statOf(step, false);
    if (!link?.isSymbolicLink() || link.uid === 0 || statOf(step)?.uid === link.uid) continue;
    throw new UserError(
      `${step} is a link to ${fs.readlinkSync(step)}, which is not its owner's, so it is not followed.`,
    );
  }
}

/** As sshd does for AuthorizedKeysFile. */
function expand(pattern: string, account: { name: string; uid: number; home: string }): string {
  const tokens: Record<string, string> = {
    "%%": "%",
    "%h": account.home,
    "%u": account.name,
    "%U": String(account.uid),
  };
  return pattern.replace(/%.?/g, (token) => {
    if (tokens[token] === undefined) throw new UserError(`'config' may hold %h, %u, %U and %%, not '${token}'.`);
    return tokens[token];
  });
}

export class KeyFile {
  /** Undefined while its user does not exist: an earlier state may still add them. */
  readonly path: string | undefined;
  readonly lines: readonly string[] = [];
  readonly #account: ReturnType<typeof accountOf>;

  /** `config` is absolute, or lies below the user's home. */
  constructor(
    private readonly config: string,
    private readonly user?: string,
  ) {
    if (!user && !path.isAbsolute(config)) throw new UserError("With no 'user', 'config' must be an absolute path.");
    this.#account = user ? accountOf(user) : undefined;
    if (user && !this.#account) return;
    this.path = this.#account ? path.resolve(this.#account.home, expand(config, this.#account)) : config;
    checkLinks(this.path);
    this.lines = readLines(this.path);
  }

  get name(): string {
    return this.path ?? `${this.user}'s ${this.config}`;
  }

  async write(lines: readonly string[], context: Context): Promise<void> {
    const [file, account] = [this.path, this.#account];
    if (!file) throw new UserError(`The user '${this.user}' does not exist.`);
    const isAtHome = account !== undefined && file.startsWith(path.join(account.home, "/"));
    if (isAtHome && !isFolder(account.home))
      throw new UserError(`${account.name} has no home: ${account.home} is not there.`);
    checkLinks(file);
    const owner = account && { user: String(account.uid), group: String(account.gid) };
    const firstMade = [path.dirname(file), file].find((one) => !statOf(one));
    // A folder outside the home is shared with other users' files, so it stays root's.
    const folders = isAtHome ? { ...owner, mode: 0o700 } : { mode: 0o755 };
    writeLines(file, lines, { ...owner, mode: account ? 0o600 : 0o644, folders });
    if (which("restorecon")) await context.exec(["restorecon", "-R", firstMade ?? file]);
  }
}
