import { expect, onTestFinished, test } from "vitest";
import { startMachine } from "../../../test/support/machine.ts";
import { needsNamespaces, needsProgram } from "../../../test/support/needs.ts";

const SETUP = `
mkdir -p /srv/gems/gems; cd /srv/gems/gems; rm -f /root/.gemrc
printf ':sources: [file:///srv/gems/]\\n' >/etc/gemrc
ruby -rrubygems/package -rrubygems/indexer -e '
  %w[1.0 2.0].each { |v| Gem::Package.build(Gem::Specification.new("trial", v) { |s| s.summary = "T"; s.authors = ["T"] }, true) }
  Gem::Indexer.new("/srv/gems").generate_index'`;

test.runIf(needsNamespaces() && needsProgram("gem"))("a gem is installed at a version, and removed", async () => {
  const machine = await startMachine();
  onTestFinished(machine.stop);
  await machine.sh(SETUP);
  const witness = "ls /var/lib/gems/*/specifications";
  const [installed] = await machine.converges("trial: {gem.installed: [version: '< 2']}", witness);
  expect(installed.changes).toEqual({ trial: "Installed" });
  expect(await machine.call("gem.list", "trial")).toEqual({ trial: ["1.0"] });
  await machine.converges("trial: gem.removed", witness);
  await machine.sh("cp -r /srv/gems /srv/more");
  await machine.converges("file:///srv/more/: gem.sources_add", "gem sources");
  expect(await machine.call("gem.sources_list")).toEqual(["file:///srv/gems/", "file:///srv/more/"]);
  await machine.converges("file:///srv/more/: gem.sources_remove", "gem sources");
});
