// Runs the system's git in one folder, as one user. Nothing that it reports holds a credential.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { requireSource } from "../../../shared/files/source.ts";
import type { Context } from "../../../shared/functions/context.ts";
import type { ExecResult } from "../../../shared/host/exec.ts";
import { shellQuote } from "../../../shared/values/shell-words.ts";
import { expandHome } from "../file/paths.ts";
import { ownerIds } from "../file/permissions.ts";

export interface Login {
  readonly https_user?: string;
  readonly https_pass?: string;
}

export interface GitOptions extends Login {
  readonly user?: string;
  readonly identity?: readonly string[];
  readonly git_opts?: readonly string[];
  readonly output_encoding?: string;
}

const ENVIRONMENT = {
  LC_ALL: "C",
  GIT_TERMINAL_PROMPT: "0",
  // Otherwise `git status` rewrites the index, in a dry run too.
  GIT_OPTIONAL_LOCKS: "0",
  // A git hook that calls the minion would otherwise pass its own repository on.
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
};

export const redacted = (text: string): string => text.replace(/(https?:\/\/)[^/\s]*@/gi, "$1<redacted>@");

/** What is percent-encoded already stays as it is. */
const encoded = (text: string): string => encodeURIComponent(text).replace(/%25(?=[\da-f]{2})/gi, "%");

export function withLogin(url: string, { https_user, https_pass }: Login): string {
  if (https_user === undefined && https_pass === undefined) return url;
  if (!/^https:\/\//i.test(url)) throw new UserError("https_user and https_pass need an https:// URL.");
  const login = encoded(https_user ?? "") + (https_pass === undefined ? "" : `:${encoded(https_pass)}`);
  return url.replace(/^https:\/\/([^/]*@)?/i, () => `https://${login}@`);
}

export const linesOf = (text: string): string[] => text.split("\n").filter(Boolean);

export class Git {
  constructor(
    private readonly context: Context,
    readonly folder: string | undefined,
    private readonly options: GitOptions,
  ) {}

  in(folder: string | undefined): Git {
    return new Git(this.context, folder, this.options);
  }

  /** Throws unless it ends with 0 or a status in `tolerated`. */
  async attempt(args: readonly string[], tolerated: readonly number[] = []): Promise<ExecResult> {
    const { user, git_opts = [], output_encoding } = this.options;
    const result = await this.#withKeys((ssh) =>
      this.context.exec(["git", ...git_opts, ...args], {
        cwd: this.folder ?? "/",
        env: { ...ENVIRONMENT, ...ssh },
        signal: this.context.job.signal,
        user,
      }),
    );
    if (result.status !== 0 && !tolerated.includes(result.status)) {
      throw new UserError(`git ${args[0]} failed: ${redacted(result.stderr.trim() || result.stdout.trim())}`);
    }
    const stdout = output_encoding ? new TextDecoder(output_encoding).decode(result.stdoutBytes) : result.stdout;
    return { ...result, stdout: stdout.trimEnd() };
  }

  async run(...args: string[]): Promise<string> {
    return (await this.attempt(args)).stdout;
  }

  /** For a question that git answers "no" to with status 1. */
  async ask(...args: string[]): Promise<string | undefined> {
    const { status, stdout } = await this.attempt(args, [1]);
    return status === 0 ? stdout : undefined;
  }

  commitOf(revision: string): Promise<string | undefined> {
    return this.ask("rev-parse", "--verify", "--quiet", `${revision}^{commit}`);
  }

  /** Undefined when HEAD is detached. */
  async branch(): Promise<string | undefined> {
    return (await this.ask("symbolic-ref", "--quiet", "HEAD"))?.replace("refs/heads/", "");
  }

  /** Whether tracked files have changes that are not committed. */
  async isDirty(): Promise<boolean> {
    return (await this.run("status", "--porcelain", "--untracked-files=no", "--ignore-submodules=all")) !== "";
  }

  async localRefs(): Promise<Map<string, string>> {
    return parseRefs(await this.run("for-each-ref", "--format=%(objectname)%09%(refname)"));
  }

  async remoteRefs(url: string, flags: readonly string[] = [], ...patterns: string[]): Promise<Map<string, string>> {
    return parseRefs(await this.run("ls-remote", ...flags, "--", withLogin(url, this.options), ...patterns));
  }

  async remotes(redact: boolean): Promise<Map<string, Record<string, string>>> {
    const found = new Map<string, Record<string, string>>();
    const listing = await this.run("remote", "--verbose");
    for (const [, name = "", url = "", use = ""] of listing.matchAll(/^(.+?)\t(.*) \((fetch|push)\)/gm)) {
      found.set(name, { ...found.get(name), [use]: redact ? redacted(url) : url });
    }
    return found;
  }

  urlOf(remote: string): Promise<string | undefined> {
    return this.ask("config", "--local", "--get", `remote.${remote}.url`);
  }

  async setRemote(remote: string, url: string): Promise<void> {
    const verb = (await this.urlOf(remote)) === undefined ? "add" : "set-url";
    await this.run("remote", verb, "--", remote, withLogin(url, this.options));
  }

  /** ssh refuses a key that others can read, so a served key is lent to the user as a private copy. */
  async #withKeys<T>(work: (env: Record<string, string>) => Promise<T>): Promise<T> {
    const { identity = [], user } = this.options;
    if (!identity.length) return work({});
    const loan = fs.mkdtempSync(path.join(os.tmpdir(), "saltern-git-"));
    try {
      const { uid = -1 } = ownerIds({ user });
      const keys: string[] = [];
      for (const [index, key] of identity.entries()) {
        const isServed = key.startsWith("salt://");
        const file = isServed ? path.join(loan, String(index)) : expandHome(key);
        if (isServed) {
          fs.writeFileSync(file, fs.readFileSync(await requireSource(this.context, key)), { mode: 0o600 });
          fs.chownSync(file, uid, -1);
        }
        if (fs.existsSync(file)) keys.push(`-i ${shellQuote(file)}`);
      }
      if (!keys.length) throw new UserError(`The identity ${identity.join(", ")} is not there.`);
      fs.chownSync(loan, uid, -1);
      return await work({
        GIT_SSH_COMMAND: `ssh -o BatchMode=yes -o StrictHostKeyChecking=accept-new ${keys.join(" ")}`,
      });
    } finally {
      fs.rmSync(loan, { recursive: true, force: true });
    }
  }
}

const parseRefs = (listing: string): Map<string, string> =>
  new Map(linesOf(listing).map((line) => line.split("\t").reverse() as [string, string]));
