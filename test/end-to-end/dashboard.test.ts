// The dashboard in real Chromium: signing in, keys, the fleet, jobs, events, reactions, and losing the master.
import { describe, expect, test } from "vitest";
import { passwordOf, sharedApi } from "../support/api.ts";
import { goTo, press, sharedBrowser, shows } from "../support/dashboard.ts";
import { needsProgram } from "../support/needs.ts";

const HTML = `<img src=x onerror="alert(1)"><script>alert(2)</script>`;
const SECRET = "correct-horse-battery";

describe.runIf(needsProgram("chromium"))("the dashboard", () => {
  const site = sharedApi({
    minions: { web1: { roles: [HTML], [HTML]: "a name" }, db1: { roles: ["database"] } },
    users: { webmaster: [{ "web*": [".*"] }, "@jobs"] },
    api: { root_prefix: "/salt" },
    masterOptions: { reactor: [{ "shop/*": ["salt://react.sls"] }] },
    files: {
      "pillar/top.sls": "base: {'*': [db]}\n",
      "pillar/db.sls": `db_password: ${SECRET}\n`,
      "salt/top.sls": "base: {'*': [login]}\n",
      "salt/login.sls":
        "@ROOT@/out/{{ grains.id }}:\n  file.managed:\n    - contents: dsn {{ pillar.db_password }} end\n",
      "salt/react.sls": "greet:\n  local.test.echo:\n    - tgt: web1\n    - arg: [hello]\n",
    },
  });
  const open = sharedBrowser();

  async function signIn(page, user, password = passwordOf(user)) {
    await page.getByLabel("User name").fill(user);
    await page.getByLabel("Password").fill(password);
    await page.keyboard.press("Enter");
  }

  async function as(user, place, options) {
    const page = await open(`${site.url}/ui#/${place}`, options);
    await signIn(page, user);
    await page.getByRole("navigation", { name: "Sections" }).waitFor();
    return page;
  }

  const names = (page) => page.locator(".row-link").allInnerTexts();
  const heading = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();

  test("a link signs in once and leaves the address; a wrong password is refused", async () => {
    const link = (await site.ok("master ui")).trim();
    const page = await open(link, { provokes: /status of 401/ });
    await shows(page, "No runs yet");
    expect(page.url()).toBe(`${site.url}/ui/#/runs`);
    await press(page, "Sign out");
    await signIn(page, "admin", "wrong");
    await page.getByRole("alert").waitFor();
    await page.goto(link);
    await shows(page, "This link did not sign you in");
  });

  test("a key is accepted by its fingerprint, with the keyboard alone", async () => {
    await site.addMinion("cache1", { accept: false });
    const page = await as("admin", "runs");
    await heading(page, "Runs");
    await page.keyboard.type("gk");
    await page.getByRole("listitem", { name: "cache1" }).waitFor();
    await page.keyboard.type("j\n");
    const { local } = await site.json("salt-call -c minions/cache1 --local key.finger --out=json");
    await shows(page.getByRole("dialog"), local);
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await shows(page, "No pending keys");
    await site.answering(["cache1"]);

    await page.getByRole("link", { name: "Accepted" }).click();
    await press(page.getByRole("listitem", { name: "cache1" }), "Reject");
    await press(page.getByRole("dialog"), "Reject the key");
    await page.getByRole("link", { name: "Rejected 1" }).waitFor();
    expect((await site.json("salt-key -L --out=json")).minions_rejected).toEqual(["cache1"]);
    await site.stop("cache1");
  });

  test("the fleet is filtered by a target, and a grain that holds HTML stays text", async () => {
    const page = await as("admin", "fleet", { provokes: /status of 400/ });
    await shows(page.getByRole("row", { name: "web1" }), HTML);
    await page.getByLabel("Target").fill("G@roles:database and");
    await page.getByRole("alert").waitFor();
    await page.getByLabel("Target").fill("not G@roles:database");
    await page.getByRole("link", { name: "All 1" }).waitFor();
    expect(await names(page)).toEqual(["web1"]);
    await page.getByRole("link", { name: "web1" }).click();
    const grains = page.getByRole("region", { name: "Grains" });
    await shows(grains, HTML);
    expect(await grains.getByText(HTML).count()).toBe(2);
    expect(await page.locator("main img, main script").count()).toBe(0);
  });

  test("a highstate's diff is shown without the pillar's secret", async () => {
    site.write("out/web1", "old\n");
    await site.ok("salt web1 state.apply");
    const page = await as("admin", "fleet/web1");
    await shows(page, "1 of 1 changed");
    await page.getByRole("link", { name: "Its states" }).click();
    await shows(page, /^\+dsn \*+ end$/);
    expect(await page.content()).not.toContain(SECRET);
  });

  test("an event shows as it comes, and leads through its reaction to a job", async () => {
    const page = await as("admin", "events?tag=shop");
    await shows(page, "No event matches");
    await site.ok("salt-run event.send shop/opened");
    await shows(page, "shop/opened");
    await page.getByRole("link", { name: "Reactions" }).click();
    await page.getByRole("row", { name: "Succeeded" }).getByRole("link", { name: "shop/opened" }).click();
    await page.getByRole("region", { name: "Actions" }).getByRole("link").click();
    await heading(page, "test.echo");
    await shows(page.getByRole("region", { name: "Minions" }), "hello");
  });

  test("a user who is limited to web* sees nothing of db1", async () => {
    await site.ok("salt -L web1,db1 grains.get id && salt db1 test.ping");
    const page = await as("webmaster", "fleet", { provokes: /status of 40[34]/ });
    const answers = [];
    page.on("requestfinished", (request) =>
      answers.push(
        request
          .response()
          .then((answer) => answer.text())
          .catch(() => ""),
      ),
    );
    await shows(page, "web1");
    expect(await names(page)).toEqual(["web1"]);
    expect(await page.getByRole("navigation", { name: "Sections" }).innerText()).not.toMatch(/Keys|Reactions/);
    await goTo(page, "jobs");
    await page.getByRole("link", { name: "grains.get" }).click();
    await shows(page.getByRole("region", { name: "Minions" }), "Succeeded");
    for (const [place, text] of [
      ["events", "/ret/web1"],
      ["keys", "You are not allowed to see this"],
      ["fleet?target=db*", "No minion matches"],
    ]) {
      await goTo(page, place);
      await shows(page, text);
    }
    const received = (await Promise.all(answers)).join("\n");
    expect(received).toContain("grains.get");
    expect(received).not.toMatch(/\bdb1\b/);
    await goTo(page, "fleet/db1");
    await shows(page, "Not found");
  });

  test("of 10,000 minions only those near the screen are drawn", async () => {
    const page = await as("admin", "runs");
    const items = Array.from({ length: 10_000 }, (_, i) => ({
      id: `node${i}`,
      connected: true,
      labels: {},
      grains: {},
    }));
    await page.route("**/api/v1/minions?*", (route) =>
      route.fulfill({ json: { items, total: items.length, counts: {} } }),
    );
    await goTo(page, "fleet");
    await shows(page, /^node0$/);
    await page.evaluate("scrollTo(0, document.body.scrollHeight)");
    await shows(page, "node9999");
    expect(await page.getByRole("row").count()).toBeLessThan(60);
  });

  test("it says when the master is lost, and goes on when it is back", async () => {
    const page = await as("admin", "events?tag=again", { provokes: /net::ERR_/ });
    await shows(page, "No event matches");
    await site.kill("master");
    await shows(page, "The connection to the master is lost");
    await site.start("master");
    await page.getByRole("alert").waitFor({ state: "hidden" });
    await site.ok("salt-run event.send here/again");
    await shows(page, "here/again");
  });
});
