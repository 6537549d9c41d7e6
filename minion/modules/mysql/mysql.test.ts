import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { call } from "../../../shared/functions/call.ts";
import { type Exec, exec } from "../../../shared/host/exec.ts";
import { toPlain } from "../../../shared/values/value.ts";
import { testContext } from "../../../test/support/context.ts";
import { applyState, converges } from "../../../test/support/converges.ts";
import { needsMariadb, sharedMariadb } from "../../../test/support/mariadb.ts";

const ODD = "o'd\"d`\\ é; --<x>";

describe.runIf(needsMariadb())("MariaDB", () => {
  const server = sharedMariadb();

  function site(files = {}) {
    const commands: string[] = [];
    const watched: Exec = (argv, options) => {
      commands.push(argv.join(" "));
      return exec(argv, options);
    };
    const context = testContext({
      files,
      options: { "mysql.unix_socket": server.socket(), "mysql.user": "root" },
      exec: watched,
    });
    const holds = async (state: string, args: object, sql: string) =>
      (await converges(context, `mysql_${state}`, { ...args }, { observe: () => server.query(sql) })).applied.changes;
    const run = async (name: string, args: string[] = [], kwargs = {}) =>
      toPlain(await call(context, `mysql.${name}`, args, kwargs));
    const failure = async (state: string, args: object) => {
      const { result, comment } = await applyState(context, `mysql_${state}`, { ...args });
      return result === false && comment;
    };
    return { context, commands, holds, run, failure };
  }

  it("keeps accounts and their passwords", async () => {
    const { holds, run, failure, commands, context } = site();
    const accounts = "SELECT * FROM mysql.global_priv ORDER BY 1, 2";
    expect(await holds("user.present", { name: ODD, password: `s3cret${ODD}` }, accounts)).toEqual({
      [ODD]: "Present",
    });
    expect([await run("verify_login", [ODD, `s3cret${ODD}`]), await run("verify_login", [ODD, "no"])]).toEqual([
      true,
      false,
    ]);
    const password_hash = server.query("SELECT PASSWORD('s3cret2')").trim();
    expect(await holds("user.present", { name: ODD, password_hash }, accounts)).toEqual({ [ODD]: "Updated" });
    expect(await run("user_exists", [ODD, "localhost", "s3cret2"])).toBe(true);
    expect(String(await run("user_grants", [ODD]))).not.toContain(password_hash);
    server.query("INSTALL SONAME 'auth_ed25519'");
    for (const password of ["s3cret3", "s3cret4"])
      await holds("user.present", { name: ODD, password, auth_plugin: "ed25519" }, accounts);
    await holds("user.present", { name: ODD, unix_socket: true }, accounts);
    await holds("user.present", { name: ODD, allow_passwordless: true }, accounts);
    expect(await failure("user.present", { name: "open" })).toContain("allow_passwordless");
    await holds("user.absent", { name: ODD }, accounts);

    server.query("CREATE USER admin@localhost; GRANT ALL ON *.* TO admin@localhost");
    await holds("user.present", { name: "admin", password: "s3cret #5", connection_user: "admin" }, accounts);
    const file = `${context.root}/out/my.cnf`;
    fs.writeFileSync(
      file,
      `[client]\r\nuser = admin\r\npassword = "s3cret #5"\r\nsocket=${server.socket()} # ours\r\n[mysqld]\nuser=mysql`,
    );
    expect(await run("query", ["mysql", "SELECT CURRENT_USER()"], { connection_default_file: file })).toMatchObject({
      results: [["admin@localhost"]],
    });
    expect([...commands, ...context.logged].join()).not.toContain("s3cret");
  });

  it("keeps databases", async () => {
    const { holds, run, failure } = site();
    const databases = "SELECT * FROM information_schema.SCHEMATA ORDER BY 2";
    await holds("database.present", { name: ODD, character_set: "utf8" }, databases);
    expect(await holds("database.present", { name: ODD, collate: "utf8_bin" }, databases)).toEqual({
      collate: { before: "utf8mb3_general_ci", now: "utf8mb3_bin" },
    });
    expect([await run("db_tables", [ODD]), await run("db_tables", ["none"])]).toEqual([[], false]);
    await holds("database.absent", { name: ODD }, databases);
    expect(await failure("database.absent", { name: "mysql" })).toContain("never removed");
    expect(
      await failure("database.absent", { name: "x", connection_unix_socket: `${server.socket()}.none` }),
    ).toContain("2002");
  });

  it("grants and revokes", async () => {
    const { holds, failure } = site();
    server.query("CREATE USER app@'%'; CREATE DATABASE my_shop; CREATE TABLE my_shop.t (a int, b int)");
    const grants = "SHOW GRANTS FOR app@'%'";
    const on = (database: string, grant: string, more = {}) => ({
      name: "g",
      user: "app",
      host: "%",
      database,
      grant,
      ...more,
    });
    expect(await holds("grants.present", on("my_shop.*", "all", { grant_option: true }), grants)).toEqual({
      g: "Present",
    });
    await holds("grants.absent", on("my_shop.*", "drop"), grants);
    await holds("grants.present", on("my_shop.*", "select,insert", { revoke_first: true }), grants);
    expect(server.query(grants)).toContain("GRANT SELECT, INSERT ON `my\\_shop`.* TO `app`@`%`\n");
    await holds("grants.present", on("my_shop.t", "update (B, a), delete"), grants);
    await holds("grants.present", on("`log_%`.*", "select", { escape: false }), grants);
    await holds("grants.present", on("*.*", "replication client", { ssl_option: [{ SSL: true }] }), grants);
    await holds(
      "grants.present",
      on("*.*", "usage", { ssl_option: [{ X509: true }, { SUBJECT: "/CN=o'brien" }] }),
      grants,
    );
    await holds("grants.absent", on("my_shop.t", "all privileges"), grants);
    const before = server.query(grants);
    expect(await failure("grants.present", on("my_shop.*", "selekt", { revoke_first: true }))).toContain("1064");
    expect(await failure("grants.present", on("my_shop.*", "select; drop database my_shop"))).toContain(
      "not a privilege",
    );
    expect(await failure("grants.present", on("my_shop.*", "select", { user: "ghost" }))).toContain("no user ghost");
    expect(server.query(grants)).toBe(before);
  });

  it("runs queries and files", async () => {
    const script =
      "\ufeffCREATE TABLE n (v text);\r\n-- a note; more\r\nINSERT INTO n VALUES ('a;<b>\\n'), (NULL), ('NULL'), ('');\r\nSELECT COUNT(*) AS c FROM n";
    const { context, run, holds } = site({ "fill.sql": script });
    server.query("CREATE DATABASE q");
    const output = `${context.root}/out/count`;
    await holds(
      "query.run_file",
      { name: "x", database: "q", query_file: "salt://fill.sql", output, overwrite: false },
      "SHOW TABLES IN q",
    );
    expect(fs.readFileSync(output, "utf8")).toBe("c:4\n");
    expect(await run("query", ["q", "SELECT v FROM n"], { connection_charset: "utf8" })).toMatchObject({
      "rows returned": 4,
      columns: ["v"],
      results: [["a;<b>\n"], [null], ["NULL"], [""]],
    });
    expect(await run("query", ["q", "DELETE FROM n WHERE v IS NOT NULL"])).toMatchObject({ "rows affected": 3 });
    expect(await run("query", ["q", "SELECT v FROM n WHERE 0"])).toMatchObject({ "rows returned": 0, results: [] });
    await expect(run("query", ["q", "system true"])).rejects.toThrow("1064");
    const args = { name: "x", database: "q", query: "SELECT 1 AS one", output: "grain", grain: "facts", key: "k" };
    expect((await applyState(context, "mysql_query.run", args)).changes).toEqual({
      query: "Executed. Output into grain: facts:k",
    });
    expect(toPlain(context.grains.get("facts"))).toMatchObject({ k: { results: [{ one: "1" }] } });
  });
});
