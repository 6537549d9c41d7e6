import pg from "pg";
import { describe, expect, it } from "vitest";
import { call } from "../../../shared/functions/call.ts";
import { type Exec, exec } from "../../../shared/host/exec.ts";
import { toPlain } from "../../../shared/values/value.ts";
import { testContext } from "../../../test/support/context.ts";
import { applyState, converges } from "../../../test/support/converges.ts";
import { needsPostgres, sharedPostgres } from "../../../test/support/postgres.ts";

const ODD = `o'd"d\\ :é; --`;

describe.runIf(needsPostgres())("PostgreSQL", () => {
  const server = sharedPostgres();

  function site() {
    const sent: string[] = [];
    const watched: Exec = (argv, options) => {
      sent.push(`${argv} ${options?.input}`);
      return exec(argv, options);
    };
    const postgres = { host: server.folder, port: server.port, user: "postgres", bins_dir: server.programs };
    const context = testContext({ options: { postgres }, exec: watched });
    const holds = async (state: string, args: object, sql: string, database?: string) =>
      (await converges(context, `postgres_${state}`, { ...args }, { observe: () => server.query(sql, database) }))
        .applied.changes;
    const run = async (name: string, args: string[] = [], kwargs = {}) =>
      toPlain(await call(context, `postgres.${name}`, args, kwargs));
    return { context, sent, holds, run };
  }

  async function logIn(user: string, password: string) {
    const client = new pg.Client({
      host: "127.0.0.1",
      port: server.port,
      database: "postgres",
      user,
      password,
      ssl: false,
    });
    await client.connect().finally(() => client.end());
  }

  it("keeps users and groups, and sends no password anywhere", async () => {
    const { holds, sent, context, run } = site();
    const roles = "SELECT *, (SELECT count(*) FROM pg_auth_members) FROM pg_authid ORDER BY oid";
    await holds("group.present", { name: "staff" }, roles);
    expect(await holds("user.present", { name: ODD, password: `s3cret${ODD}` }, roles)).toEqual({ [ODD]: "Present" });
    await logIn(ODD, `s3cret${ODD}`);
    const more = { createdb: true, groups: ["staff"], valid_until: "2099-01-01" };
    expect(
      await holds("user.present", { name: ODD, password: "s3cret2", encrypted: true, login: true, ...more }, roles),
    ).toEqual({
      [ODD]: { ...more, password: true },
    });
    const asUser = { host: "127.0.0.1", user: ODD, password: "s3cret2" };
    expect(await run("psql_query", ["SELECT current_user AS me"], asUser)).toEqual([{ me: ODD }]);
    expect((await applyState(context, "postgres_user.present", { name: ODD, default_password: "x" })).changes).toEqual(
      {},
    );
    expect(await run("role_get", ["staff"])).toMatchObject({ "can login": false, groups: [] });
    expect(await holds("user.absent", { name: ODD }, roles)).toEqual({ [ODD]: "Absent" });
    expect([...sent, ...context.logged].join()).not.toContain("s3cret");
  });

  it("keeps databases, schemas and extensions", async () => {
    const { holds, context } = site();
    const [name, databases] = [`host=x ${ODD}`, "SELECT datname, datdba FROM pg_database ORDER BY 1"];
    await server.query("CREATE ROLE heir");
    await holds("database.present", { name, encoding: "utf-8", lc_collate: "C", template: "template0" }, databases);
    const refused = await applyState(context, "postgres_database.present", { name, encoding: "LATIN1" });
    expect(refused).toMatchObject({ result: false, comment: expect.stringContaining("UTF8, not LATIN1") });
    const schemas = "SELECT nspname, nspowner FROM pg_namespace ORDER BY 1";
    await holds("schema.present", { dbname: name, name: "extra" }, schemas, name);
    await holds("schema.present", { dbname: name, name: "extra", owner: "heir" }, schemas, name);
    const [citext, extensions] = [{ name: "citext", maintenance_db: name }, "SELECT * FROM pg_extension ORDER BY oid"];
    expect(await holds("extension.present", { ...citext, ext_version: "1.4" }, extensions, name)).toEqual({
      citext: "Installed",
    });
    expect(
      await holds("extension.present", { ...citext, ext_version: "1.5", schema: "extra" }, extensions, name),
    ).toEqual({ citext: "Upgraded" });
    await server.query("CREATE TABLE t (id serial); CREATE FUNCTION f() RETURNS int AS 'SELECT 1' LANGUAGE sql", name);
    await holds("database.present", { name, owner: "heir", owner_recurse: true }, databases);
    expect(await server.query("SELECT tableowner FROM pg_tables WHERE tablename = 't'", name)).toEqual([
      { tableowner: "heir" },
    ]);
    await holds("extension.absent", citext, extensions, name);
    await holds("schema.absent", { dbname: name, name: "extra" }, schemas, name);
    await holds("database.absent", { name }, databases);
  });

  it("grants and revokes privileges", async () => {
    const { holds, context, run } = site();
    await server.query(`CREATE ROLE reader; CREATE ROLE team; CREATE TABLE a (n int); CREATE TABLE "B b" (n int);
      CREATE FUNCTION twice(int) RETURNS int AS 'SELECT 2 * $1' LANGUAGE sql`);
    const acls = `SELECT relacl::text FROM pg_class WHERE relname IN ('a', 'B b') UNION ALL SELECT datacl::text FROM pg_database
      UNION ALL SELECT proacl::text FROM pg_proc WHERE proname = 'twice' UNION ALL SELECT count(*)::text FROM pg_auth_members`;
    const on = (object_type: string, object_name: string, ...privileges: string[]) => ({
      name: "reader",
      object_type,
      object_name,
      privileges,
    });
    await holds("privileges.present", on("table", "ALL", "select"), acls);
    await holds("privileges.present", { ...on("table", "B b", "SELECT"), grant_option: true }, acls);
    expect(await run("privileges_list", ["B b", "table"])).toMatchObject({ reader: { SELECT: true } });
    await holds("privileges.absent", on("table", "a", "ALL"), acls);
    await holds("privileges.present", on("database", "postgres", "ALL"), acls);
    await holds("privileges.present", on("group", "team"), acls);
    await holds("privileges.absent", { ...on("function", "twice(integer)", "EXECUTE"), name: "public" }, acls);
    for (const [grant, why] of [
      [on("table", "none", "SELECT"), "no table none"],
      [on("schema", "public", "SELECT; --"), "USAGE, CREATE"],
    ] as const) {
      expect(await applyState(context, "postgres_privileges.present", grant)).toMatchObject({
        result: false,
        comment: expect.stringContaining(why),
      });
    }
  });

  it("runs queries and the common functions", async () => {
    const { run } = site();
    expect(await run("psql_query", [`SELECT E'a,"b"\\n:c' AS "x y", NULL AS n, 1.50 AS f;`])).toEqual([
      { "x y": 'a,"b"\n:c', n: "", f: "1.50" },
    ]);
    await server.query("CREATE TABLE notes (n int)");
    expect(await run("psql_query", ["INSERT INTO notes VALUES (7) RETURNING n"], { write: true })).toEqual([
      { n: "7" },
    ]);
    expect(await server.query("TABLE notes")).toEqual([{ n: 7 }]);
    await expect(run("psql_query", ["SELECT 1 \\echo x"])).rejects.toThrow("syntax error");
    expect([await run("user_create", ["made"], { rolepassword: "pw" }), await run("user_create", ["made"])]).toEqual([
      true,
      false,
    ]);
    await logIn("made", "pw");
    expect(await run("db_list")).toMatchObject({ postgres: { Owner: "postgres", Encoding: "UTF8" } });
    expect([await run("schema_exists", ["postgres", "public"]), await run("role_get", ["none"])]).toEqual([true, null]);
  });

  it("predicts a change while the server is away, and then fails", async () => {
    const { context } = site();
    const args = { name: "x", db_host: `${server.folder}/none` };
    expect((await applyState(context, "postgres_user.absent", args, { test: true })).result).toBeNull();
    expect(await applyState(context, "postgres_user.absent", args)).toMatchObject({
      result: false,
      comment: expect.stringContaining("/none"),
    });
  });
});
