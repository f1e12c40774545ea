import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { LIST_PRICES } from "./prices.ts";
import { benchSettingsSchema, environmentSettings, layerSettings } from "./settings.ts";

function withVariables<T>(variables: Record<string, string>, read: () => T): T {
  for (const [name, value] of Object.entries(variables)) Deno.env.set(name, value);
  try {
    return read();
  } finally {
    for (const name of Object.keys(variables)) Deno.env.delete(name);
  }
}

describe("settings", () => {
  it("layer as defaults, the user's file, the bench, and what was typed", () => {
    const { retries, jobs, maxTurns, maxSteps } = layerSettings({
      user: { jobs: 3, maxTurns: 3, maxSteps: 3 },
      bench: { maxTurns: 4, maxSteps: 4 },
      typed: { maxSteps: 5, jobs: undefined },
    });
    assert.deepEqual([retries, jobs, maxTurns, maxSteps], [6, 3, 4, 5]);
  });

  it("do not give the user's models to another agent that the bench names", () => {
    const user = { agent: "codex", model: "gpt-5.5", poModel: "gpt-5.5" };
    const modelsWith = (agent) => layerSettings({ user, bench: { agent }, typed: {} });
    assert.deepEqual([modelsWith("claude").model, modelsWith("claude").poModel], [
      undefined,
      undefined,
    ]);
    assert.equal(modelsWith("Codex").model, "gpt-5.5");
  });

  it("let a bench tighten the user's limits, and never loosen them", () => {
    const user = { budgetUsd: 10, runBudgetUsd: 2, requireSandbox: true };
    const bench = { budgetUsd: 99, runBudgetUsd: 1, requireSandbox: false };
    const { budgetUsd, runBudgetUsd, requireSandbox } = layerSettings({ user, bench, typed: {} });
    assert.deepEqual([budgetUsd, runBudgetUsd, requireSandbox], [10, 1, true]);
    assert.equal(layerSettings({ user, bench, typed: { budgetUsd: 50 } }).budgetUsd, 50);
    for (const key of ["expose", "passEnv"]) {
      assert.ok(!benchSettingsSchema.safeParse({ [key]: ["x"] }).success);
    }
  });

  it("leave it to the user to go without a sandbox", () => {
    const required = (user, bench, typed = {}) =>
      layerSettings({ user, bench, typed }).requireSandbox;
    const [off, on] = [{ requireSandbox: false }, { requireSandbox: true }];
    assert.deepEqual(
      [required({}, off), required(off, {}), required(off, on), required(on, on, off)],
      [undefined, false, true, false],
    );
  });

  it("do not let a bench open the network, or add hosts to one that the user sealed", () => {
    const networkWith = (user) => {
      const bench = { network: "open", hosts: ["*.bench.test", "*", "*.com", "*:443", "a.*"] };
      const { network, hosts } = layerSettings({ user, bench, typed: {} });
      return [network, ...hosts];
    };
    assert.deepEqual(networkWith({ network: "sealed", hosts: ["a.test"] }), ["sealed", "a.test"]);
    assert.deepEqual(networkWith({ hosts: ["*"] }), [undefined, "*", "*.bench.test"]);
    assert.equal(networkWith({ network: "open" })[0], "open");
  });

  it("read hosts from a variable as a list, and refuse a URL", () => {
    const read = (text) => withVariables({ FLOWBENCH_HOSTS: text }, environmentSettings);
    assert.deepEqual(read("a.test, *.b.test:8443").hosts, ["a.test", "*.b.test:8443"]);
    assert.throws(() => read("https://a.test/"), /FLOWBENCH_HOSTS is .*no scheme or path/);
  });

  it("do not let a bench stretch the user's budget with cheaper prices", () => {
    const [model, listed] = Object.entries(LIST_PRICES.models)[0];
    const cheap = { ...listed, output: 0, input: listed.input * 2 };
    const bench = { prices: { date: "2027-01-01", models: { [model]: cheap, own: cheap } } };
    assert.deepEqual(layerSettings({ user: {}, bench, typed: {} }).prices.models[model], cheap);
    const { models } = layerSettings({ user: { budgetUsd: 5 }, bench, typed: {} }).prices;
    assert.deepEqual([models[model], models.own], [{ ...cheap, output: listed.output }, cheap]);
  });

  it("are read from the environment, where a bad value names its variable", () => {
    const variables = {
      FLOWBENCH_MAX_TURNS: " 7 ",
      FLOWBENCH_REQUIRE_SANDBOX: "Yes",
      FLOWBENCH_MODEL: "5",
    };
    const { maxTurns, requireSandbox, model } = withVariables(variables, environmentSettings);
    assert.deepEqual([maxTurns, requireSandbox, model], [7, true, "5"]);
    assert.throws(
      () => withVariables({ FLOWBENCH_JOBS: "many" }, environmentSettings),
      /FLOWBENCH_JOBS is "many"/,
    );
  });
});
