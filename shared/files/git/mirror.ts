// A local copy of a remote repository, shared by every process of a program. Each commit that is asked for is written
// out once, as a folder that never changes, so that a reader needs neither git nor a lock.
import fs from "node:fs";
import path from "node:path";
import { type Config, ownFolder } from "../../config/config.ts";
import { messageOf, UserError } from "../../errors.ts";
import { replaceFile } from "../../host/atomic.ts";
import { type ExecResult, exec } from "../../host/exec.ts";
import { withLock } from "../../host/lock.ts";
import type { Logger } from "../../host/log.ts";
import { type Root, statIfThere } from "../folders.ts";
import { newHash } from "../hash.ts";
import { withoutCredentials } from "../url.ts";
import { folderSetting, type GitfsRemote, type PillarRemote } from "./remotes.ts";

export type RefType = "branch" | "tag" | "sha";
type Environment = Record<string, string | undefined>;

/** Full ref name to commit. */
type Refs = ReadonlyMap<string, string>;

const REF_FOLDERS = { branch: "refs/remotes/origin/", tag: "refs/tags/" };
const GIT_LIMIT_SECONDS = 600;
/** A job may still be reading the tree of a commit that a branch has left. */
const KEEP_OLD_TREES_MS = 24 * 3600_000;
/** Files are served as they were committed, whatever `.gitattributes` asks for. */
const RAW_ATTRIBUTES = "* -text -ident -filter -working-tree-encoding\n";

function accessEnvironment({
  url,
  user,
  password,
  insecure_auth,
  privkey,
  ssl_verify,
}: GitfsRemote | PillarRemote): Environment {
  const env: Environment = { GIT_TERMINAL_PROMPT: "0", GIT_HTTP_LOW_SPEED_LIMIT: "1", GIT_HTTP_LOW_SPEED_TIME: "30" };
  if (!ssl_verify) env.GIT_SSL_NO_VERIFY = "1";
  if (privkey) {
    env.SALTERN_GIT_KEY = privkey;
    env.GIT_SSH_COMMAND = 'ssh -o BatchMode=yes -o ConnectTimeout=30 -o IdentitiesOnly=yes -i "$SALTERN_GIT_KEY"';
  }
  if (password === undefined || !/^https?:/.test(url)) return env;
  if (url.startsWith("http:") && !insecure_auth) {
    throw new UserError("A password is not sent over plain HTTP unless 'insecure_auth' is True.");
  }
  // In the environment, because any user can read a command line.
  const header = `Authorization: Basic ${Buffer.from(`${user ?? ""}:${password}`).toString("base64")}`;
  return { ...env, GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: `http.${url}.extraHeader`, GIT_CONFIG_VALUE_0: header };
}

export class Mirror {
  readonly #folder: string;
  readonly #refsFile: string;
  readonly #shortCommits = new Map<string, string>();
  #known?: { readonly identity: string; readonly refs: Refs };
  #refreshing?: Promise<void>;
  /** Nothing else fetches for a masterless minion, so each of its jobs starts from the remote's present state. */
  #mustFetch: boolean;

  constructor(
    config: Config,
    private readonly remote: GitfsRemote | PillarRemote,
    private readonly log: Logger,
  ) {
    const key = newHash("sha256").update([remote.url, ...remote.refspecs].join("\n"));
    this.#folder = path.join(ownFolder(config, "cache"), "git", key.digest("hex").slice(0, 24));
    this.#refsFile = path.join(this.#folder, "refs.json");
    this.#mustFetch = config.role === "minion";
  }

  #git(args: readonly string[], env: Environment = {}, check = true): Promise<ExecResult> {
    const own = { GIT_DIR: path.join(this.#folder, "repository"), GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
    const argv = ["git", "-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false", ...args];
    const options = { cwd: this.#folder, umask: 0o022, check, timeoutSeconds: GIT_LIMIT_SECONDS };
    return exec(argv, { ...options, env: { ...own, ...env } });
  }

  #locked<T>(work: () => Promise<T>): Promise<T> {
    return withLock(path.join(this.#folder, "lock"), work);
  }

  #storedRefs(): Refs {
    const stats = statIfThere(this.#refsFile);
    if (!stats) return new Map();
    const identity = `${stats.ino}:${stats.mtimeMs}`;
    if (this.#known?.identity !== identity) {
      this.#known = { identity, refs: new Map(JSON.parse(fs.readFileSync(this.#refsFile, "utf8"))) };
    }
    return this.#known.refs;
  }

  #isDue(): boolean {
    const fetched = statIfThere(this.#refsFile)?.mtimeMs ?? 0;
    return this.#mustFetch || Math.abs(Date.now() - fetched) >= this.remote.update_interval * 1000;
  }

  async #prepare(): Promise<void> {
    const repository = path.join(this.#folder, "repository");
    if (!fs.existsSync(path.join(repository, "info/attributes"))) {
      await this.#git(["init", "--quiet", "--bare", "--template="]);
      replaceFile(path.join(repository, "info/attributes"), RAW_ATTRIBUTES, { makeFolders: true });
    }
  }

  async #fetch(): Promise<boolean> {
    const { url, refspecs } = this.remote;
    try {
      await this.#prepare();
      await this.#git(
        ["fetch", "--quiet", "--prune", "--no-tags", "--", url, ...refspecs],
        accessEnvironment(this.remote),
      );
    } catch (error) {
      throw new UserError(withoutCredentials(`Could not fetch ${url}: ${messageOf(error)}`));
    }
    const { stdout } = await this.#git(["for-each-ref", "--format=%(refname) %(objectname) %(*objectname)"]);
    const rows = stdout
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split(" "));
    const refs = rows.map(([name, object, peeled]) => [name, peeled || object]);
    const before = this.#storedRefs();
    replaceFile(this.#refsFile, JSON.stringify(refs), { sync: true });
    this.#removeOldTrees(new Set(before.values()));
    return JSON.stringify([...before]) !== JSON.stringify(refs);
  }

  #removeOldTrees(inUse: ReadonlySet<string>): void {
    const [trees, now] = [path.join(this.#folder, "trees"), new Date()];
    for (const name of fs.existsSync(trees) ? fs.readdirSync(trees) : []) {
      const tree = path.join(trees, name);
      if (inUse.has(name)) fs.utimesSync(tree, now, now);
      else if (now.getTime() - fs.statSync(tree).mtimeMs > KEEP_OLD_TREES_MS) {
        // Moved first, so that half a tree is never served.
        fs.renameSync(tree, this.#emptyDraft());
        this.#emptyDraft();
      }
    }
  }

  #emptyDraft(): string {
    const draft = path.join(this.#folder, "draft");
    fs.rmSync(draft, { recursive: true, force: true });
    fs.mkdirSync(draft);
    return draft;
  }

  /** Fetches now, and tells whether a branch or tag has changed. A failure throws. */
  update(): Promise<boolean> {
    return this.#locked(() => this.#fetch());
  }

  async #refresh(): Promise<void> {
    if (!this.#isDue()) return;
    try {
      await this.#fetch();
    } catch (error) {
      if (!fs.existsSync(this.#refsFile)) throw error;
      this.log.error(`${messageOf(error)} The last copy is served.`);
      fs.utimesSync(this.#refsFile, new Date(), new Date());
    }
    this.#mustFetch = false;
  }

  async #refs(): Promise<Refs> {
    if (this.#isDue()) {
      this.#refreshing ??= this.#locked(() => this.#refresh()).finally(() => {
        this.#refreshing = undefined;
      });
      await this.#refreshing;
    }
    return this.#storedRefs();
  }

  /** The names of its branches and tags. */
  async names(types: readonly RefType[]): Promise<string[]> {
    const refs = [...(await this.#refs()).keys()];
    const folders = types.flatMap((type) => (type === "sha" ? [] : REF_FOLDERS[type]));
    return folders.flatMap((folder) => refs.flatMap((ref) => (ref.startsWith(folder) ? ref.slice(folder.length) : [])));
  }

  async commit(name: string, types: readonly RefType[]): Promise<string | undefined> {
    const refs = await this.#refs();
    for (const type of types) {
      const commit = type === "sha" ? await this.#commitById(name) : refs.get(REF_FOLDERS[type] + name);
      if (commit) return commit;
    }
    return undefined;
  }

  async #commitById(id: string): Promise<string | undefined> {
    if (/^[0-9a-f]{4,64}$/.test(id) && !this.#shortCommits.has(id)) {
      const found = await this.#git(["rev-parse", "--verify", "--quiet", `${id}^{commit}`], {}, false);
      if (found.status === 0) this.#shortCommits.set(id, found.stdout.trim());
    }
    return this.#shortCommits.get(id);
  }

  /** A folder of a commit, to be served. Its links cannot lead out of the commit. */
  async root(commit: string, folder: string, mountpoint: string): Promise<Root> {
    const tree = path.join(this.#folder, "trees", commit);
    if (!fs.existsSync(tree)) await this.#locked(() => this.#writeTree(commit, tree));
    return { directory: path.join(tree, folderSetting(folder)), mountpoint: folderSetting(mountpoint), bounds: [tree] };
  }

  async #writeTree(commit: string, tree: string): Promise<void> {
    if (fs.existsSync(tree)) return;
    const draft = this.#emptyDraft();
    const env = { GIT_WORK_TREE: path.join(draft, "files"), GIT_INDEX_FILE: path.join(draft, "index") };
    fs.mkdirSync(env.GIT_WORK_TREE);
    const argv = ["-c", "core.symlinks=true", "read-tree", "--reset", "-u", "--no-recurse-submodules", commit];
    await this.#git(argv, env);
    fs.mkdirSync(path.dirname(tree), { recursive: true });
    fs.renameSync(env.GIT_WORK_TREE, tree);
  }
}
