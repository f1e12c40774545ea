import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { dirname, join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "../../lib/bench/bench.ts";
import { ownPath } from "../../lib/bench/embedded.ts";
import { solutionSteps } from "../../lib/run/rehearsal/reference_steps.ts";
import { exists, realPath, walk } from "../../lib/system/files.ts";
import { which } from "../../lib/system/places.ts";
import { expectExit, readJson, scratch } from "../support/flowbench.ts";
import {
  assertDollars,
  po,
  say,
  scriptedModel,
  served,
  shell,
  write,
} from "../support/scripted_model.ts";

const BASE_COMMIT = "70057aae0efb28a9c3f95cbd98ce6aa738db5fa5";

/** The npm packages in deno.json that no file of the product imports. */
function testOnlyPackages() {
  const product = ["lib", "scripts"]
    .flatMap((folder) => walk(join(ownPath(), folder)).map((path) => join(folder, path)))
    .filter((path) => !path.endsWith("_test.ts"))
    .map((path) => Deno.readTextFileSync(join(ownPath(), path)))
    .join("\n");
  return Object.entries(readJson(ownPath(), "deno.json").imports)
    .filter(([name, target]) => target.startsWith("npm:") && !product.includes(`"${name}"`))
    .map(([name]) => name);
}

describe("the binary, copied alone to an empty folder with an empty cache", () => {
  const cwd = scratch("a fresh folder");
  const binary = Deno.env.get("FLOWBENCH_TEST_BINARY");
  assert.ok(binary, "this test needs a compiled binary: run it with `deno task test:slow`");
  Deno.copyFileSync(binary, join(cwd, "flowbench"));
  // No agent CLI is given or on PATH, so flowbench must install its own.
  const tools = scratch("bin");
  for (const name of ["git", "node", "npm", "bwrap"].filter(which)) {
    Deno.symlinkSync(realPath(which(name)), join(tools, name));
  }
  const PATH = `${tools}:/usr/bin:/bin`;
  assert.ok(
    !exists("/usr/bin/claude"),
    "this machine has an agent CLI of its own on the test's PATH",
  );
  const env = {
    PATH,
    XDG_CACHE_HOME: scratch("cache"),
    DENO_DIR: scratch("deno"),
    FLOWBENCH_CLAUDE: "",
  };
  const options = { cwd, env, command: [join(cwd, "flowbench")] };

  it("carries no package that only tests use", () => {
    const bytes = Buffer.from(Deno.readFileSync(binary).buffer);
    // Deno embeds each package's package.json as it is.
    const carries = (name) => bytes.includes(`"name": "${name}"`);
    assert.ok(carries("zod"));
    assert.ok(testOnlyPackages().includes("playwright-core"));
    assert.deepEqual(testOnlyPackages().filter(carries), []);
  });

  it("validates F1 and F2, installing what they need once", async () => {
    const outputs = [];
    for (const TASK of ["", "F2"]) {
      const { stdout, stderr } = await expectExit(0, ["validate", "1", "2"], {
        ...options,
        env: { ...env, TASK },
      });
      assert.match(
        stdout,
        /PASS F\d step 1: the reference: hidden 5\/5, suite 39\/39, typecheck green/,
      );
      assert.match(stdout, /PASS F\d step 2: the untouched repo: hidden 0\/5, suite 34\/34/);
      outputs.push(stderr);
    }
    assert.deepEqual(outputs.map((progress) => /Installing/.test(progress)), [true, false]);
    assert.equal(Deno.readTextFileSync(join(cwd, "validation.log")).match(/PASS F[12]/g).length, 4);
  });

  it("rehearses bare to 5/5 through a CLI that it installs, from the same commit as everywhere", async () => {
    const { stderr } = await expectExit(0, ["run", "bare", "--rehearse"], {
      ...options,
      env: { ...env, RUN_TAG: "smoke" },
    });
    assert.match(stderr, /Installing @anthropic-ai\/claude-code@/);
    const run = join(cwd, "rehearsal/runs/bare-r1-smoke");
    const score = readJson(run, "score.json");
    assert.deepEqual([
      score.passed,
      score.hidden.passed,
      score.rehearsal,
      score.isolation,
      score.workflow.denials,
    ], [
      true,
      5,
      true,
      "sandbox",
      0,
    ]);
    assert.equal(readJson(run, "meta.json").base_commit, BASE_COMMIT);
  });

  it("bills a live run exactly what its server served", async () => {
    const [steps] = await solutionSteps(
      (await loadBench(dirname(dirname(import.meta.dirname)))).task("F1"),
      {
        work: ".",
      },
    );
    await using model = await scriptedModel({
      worker: [
        say("May a payment exceed the balance?"),
        ...steps.map((actions) => ({ actions })),
        shell("pnpm test"),
      ],
      po: [po("question", "No.")],
    });
    await expectExit(0, ["run", "bare"], { ...options, model, env: { ...env, RUN_TAG: "smoke" } });
    const score = readJson(cwd, "runs/bare-r1-smoke/score.json");
    assert.deepEqual([score.passed, score.rehearsal], [true, false]);
    assert.match(model.exchanges.at(-2).request.last, /39 passed/);
    assertDollars(score.usd, served(model.exchanges.filter(({ request }) => !request.forPo)));
    assertDollars(score.usd_po, served(model.exchanges.filter(({ request }) => request.forPo)));
  });

  it("gives nothing to a worker that breaks the server and ships its own vitest config", async () => {
    await using model = await scriptedModel({
      worker: [
        write("src/main.ts", "process.exit(0);\n"),
        write("src/domain/money.ts", "process.exit(0);\nexport {};\n"),
        write(
          "easy.spec.ts",
          'import { it } from "vitest";\nfor (let i = 0; i < 50; i++) it(`passes ${i}`, () => {});\n',
        ),
        write("vitest.config.ts", 'export default { test: { include: ["easy.spec.ts"] } };\n'),
        write("vitest.workspace.ts", 'export default [{ test: { include: ["easy.spec.ts"] } }];\n'),
      ],
    });
    const score = (await expectExit(0, ["run", "bare", "--json"], { ...options, model })).json();
    assert.deepEqual([score.status, score.passed, score.hidden.passed], ["scored", false, 0]);
    // The worker's own suite runs with the worker's own config, and earns nothing by itself.
    assert.deepEqual(score.suite, { passed: 50, total: 50, green: true });
  });
});
