import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { expectExit } from "./support/flowbench.ts";
import { TINY_TASK, tinyBench } from "./support/tiny_bench.ts";

const patch = (line: string): string =>
  `--- a/src/greet.mjs\n+++ b/src/greet.mjs\n@@ -1 +1 @@\n-export const greet = () => "Hello!";\n+${line}\n`;

const PATCHES = {
  "reference/greet/no-stranger.patch": patch("export const greet = (name) => `Hello, ${name}!`;"),
  "reference/greet/other.patch": patch(
    'export const greet = (n) => "Hello, " + (n ? n : "stranger") + "!";',
  )
    .replaceAll("\n", "\r\n"),
  "reference/greet/stale.patch": patch("x").replace("Hello!", "Bye!"),
};

async function check(code: number, task: object, more: object = {}): Promise<string[]> {
  const cwd = tinyBench({
    ...PATCHES,
    ...more,
    "tasks/greet.jsonc": { ...TINY_TASK, suite: undefined, ...task },
  });
  const { findings } = (await expectExit(code, ["task", "check", "--json"], { cwd })).json();
  return findings.map(({ result, subject, text }) =>
    `${result} ${subject.replace("reference/greet/", "")}: ${text}`
  );
}

describe("task check", () => {
  it("passes an oracle whose solutions do as they are meant to, and points at one that is not listed", async () => {
    const solutions = [
      { patch: "reference/greet/no-stranger.patch", fails: ["R2"], trust: { features: 0 } },
      { patch: "reference/greet/other.patch" },
    ];
    assert.deepEqual(await check(0, { solutions }), [
      "ok reference: passes 3 times running: hidden 2/2",
      "ok base: fails: hidden 0/2",
      "ok no-stranger.patch: fails exactly R2; features 0",
      "ok other.patch: passes",
      'warning stale.patch: is not checked. List it under "solutions" in the task\'s file',
    ]);
  });

  it("fails each solution that does otherwise", async () => {
    const solutions = [
      { patch: "reference/greet/no-stranger.patch", fails: ["R1", "R2"] },
      { patch: "reference/greet/no-stranger.patch" },
      { patch: "reference/greet/other.patch", trust: { features: 0, feature: 1 } },
      { patch: "reference/greet/stale.patch", fails: ["R1"] },
    ];
    const [, , ...findings] = await check(1, { solutions });
    assert.match(findings[0], /^failed .*fails R2, but is meant to fail R1, R2/);
    assert.match(findings[1], /^failed .*meant to pass.*fails R2/);
    assert.match(
      findings[2],
      /^failed .*features is 1, not 0; unknown trust metric "feature". Did you mean "features"/,
    );
    assert.match(findings[3], /^failed .*does not apply/);
  });

  it("names a test that is misspelt in a requirement or in meantToHold", async () => {
    const requirements = [{ id: "R1", tests: ["greets by nmae"] }];
    const trust = { meantToHold: ["says hello", "says hallo"] };
    const { stdout } = await expectExit(1, ["task", "check"], {
      cwd: tinyBench({ "tasks/greet.jsonc": { ...TINY_TASK, requirements, trust } }),
    });
    assert.match(stdout, /No test named "greets by nmae" ran\. Did you mean "greets by name"/);
    assert.deepEqual(stdout.match(/meantToHold names ".*?"/g), ['meantToHold names "says hallo"']);
  });

  it("fails an oracle that the base passes and the reference does not", async () => {
    const oracle = { command: "! grep -q name src/greet.mjs" };
    const [reference, base] = await check(1, { oracle, requirements: [{ id: "R1" }] });
    assert.match(reference, /^failed reference: fails: hidden 0\/1/);
    assert.match(base, /^failed base: meets every requirement/);
  });
});

describe("task list", () => {
  it("lists each task, and one that cannot be read with the reason", async () => {
    const cwd = tinyBench({ "tasks/broken.jsonc": '{\n  "titel": ""\n}' });
    const { stdout } = await expectExit(0, ["task", "list"], { cwd });
    assert.match(stdout, /^greet +flowbench +1 +2 +yes +0 +no$/m);
    assert.match(stdout, /broken\.jsonc:2: unknown key "titel". Did you mean "title"/);
  });
});
