// Three masters on a PostgreSQL of their own, as real processes. Each has its own folders, and nothing is copied.
import { type FleetOptions, FleetSite, folderOfMaster, type NewMinion } from "./fleet-site.ts";
import { claimPort } from "./ports.ts";
import { type Postgres, startPostgres } from "./postgres.ts";
import { until } from "./scratch.ts";
import { QUIET, ROOTS } from "./site.ts";
import { type Wire, wireTo } from "./wire.ts";

/** The names of the daemons, and their ids. The first leads. */
export const MASTERS = ["master", "master2", "master3"] as const;

export class ClusterSite extends FleetSite {
  postgres!: Postgres;
  /** Each master's way to the database. */
  readonly wires = new Map<string, Wire>();
  readonly #ports: number[] = [];
  #minionCount = 0;

  constructor(private readonly wanted: FleetOptions & { readonly fsync?: boolean } = {}) {
    super(wanted);
  }

  override async up(): Promise<this> {
    const { minions = [], masterOptions, fsync } = this.wanted;
    this.postgres = await startPostgres({ fsync });
    await this.postgres.query("create role saltern login password 'swordfish'");
    await this.postgres.query("create database saltern owner saltern");
    for (const id of MASTERS) {
      const [wire, port] = [await wireTo(this.postgres.port), await claimPort()];
      this.wires.set(id, wire);
      this.#ports.push(port);
      this.configure(`${folderOfMaster(id)}/master`, {
        ...{ id, root_dir: `@ROOT@/run/${id}`, interface: "127.0.0.1", ret_port: port, timeout: 30 },
        store: `postgres://saltern:swordfish@127.0.0.1:${wire.port}/saltern`,
        ...{ ...QUIET, ...ROOTS, ...masterOptions },
      });
    }
    await this.start(MASTERS[0]);
    await Promise.all(MASTERS.slice(1).map((id) => this.start(id)));
    const ids = minions as readonly string[];
    for (const id of ids) await this.addMinion(id, { accept: false });
    if (ids.length) await this.accept(ids);
    return this;
  }

  /** Each lists all masters, and begins with the next in turn. */
  override addMinion(id: string, minion: NewMinion = {}): Promise<void> {
    const first = this.#minionCount++ % MASTERS.length;
    const master = [...this.#ports.slice(first), ...this.#ports.slice(0, first)].map((port) => `127.0.0.1:${port}`);
    return super.addMinion(id, { ...minion, options: { master, master_port: undefined, ...minion.options } });
  }

  /** The line of bash that runs a command on one master. */
  on(master: string, command: string): string {
    return `SALT_CONFIG_DIR=$ROOT/${folderOfMaster(master)} ${command}`;
  }

  /** Their names as one master sees them, the leader first. */
  async members(master: string): Promise<string[]> {
    const { status, stdout } = await this.sh(this.on(master, "salt-run cluster.members --out=json"));
    return status === 0 ? JSON.parse(stdout).map(({ name }: { name: string }) => name) : [];
  }

  async whole(): Promise<void> {
    for (const id of MASTERS)
      await until(`${id} to see all masters`, async () => (await this.members(id)).length === MASTERS.length);
  }

  async down(): Promise<void> {
    this.close();
    for (const wire of this.wires.values()) wire.close();
    await this.postgres?.close();
  }
}
