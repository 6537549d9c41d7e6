/** Ends the output with one plain line of counts, after naming each test that passed only when tried again. */
export default class Tally {
  onTestRunEnd(modules, errors) {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const count = (state) => tests.filter((test) => test.result().state === state).length;
    const broken = modules.filter((module) => module.errors().length > 0).length + errors.length;
    const flaky = tests.filter((test) => test.diagnostic()?.flaky);
    const skipped = count("skipped") ? `, ${count("skipped")} skipped` : "";
    process.once("exit", () => {
      for (const test of flaky) console.log(`FLAKY, passed on a later try: ${test.module.moduleId}: ${test.fullName}`);
      console.log(`${count("passed")} passed, ${count("failed") + broken} failed${skipped}`);
    });
  }
}
