import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "../lib/bench/bench.ts";
import { ownPath } from "../lib/bench/embedded.ts";
import { expectExit, readJson, scratch } from "./support/flowbench.ts";
import { fingerprint } from "./support/repos.ts";
import { writeFiles } from "./support/tiny_bench.ts";

describe("init", () => {
  it("writes a bench whose commented examples work, and never replaces a file", async () => {
    const cwd = writeFiles(scratch("mon café"), { ".gitignore": "*.log\r\n/runs/\r\n" });
    await expectExit(0, ["init"], { cwd });
    const bench = await loadBench(cwd);
    assert.deepEqual([bench.name, bench.configs.map(({ name }) => name)], ["mon café", ["bare"]]);
    assert.equal(bench.settings.network, "sealed");
    const ignored = Deno.readTextFileSync(join(cwd, ".gitignore")).split(/\r?\n/);
    assert.deepEqual(ignored.filter((line) => /^(\*\.log|\/runs\/|\/work\/)$/.test(line)), [
      "*.log",
      "/runs/",
      "/work/",
    ]);
    const { properties, additionalProperties } = readJson(cwd, "schemas/task.schema.json");
    assert.deepEqual([properties.oracle.properties.format.default, additionalProperties], [
      "exit",
      false,
    ]);

    writeFiles(cwd, { "packs/house-rules.md": "Ask first.\r\n" });
    for (const file of ["bench.jsonc", "packs/configs.jsonc"].map((name) => join(cwd, name))) {
      Deno.writeTextFileSync(file, Deno.readTextFileSync(file).replaceAll('// "', '"'));
    }
    const edited = await loadBench(cwd);
    assert.deepEqual([edited.config("house-rules").instructions, edited.settings.budgetUsd], [
      "Ask first.\n",
      20,
    ]);

    const before = fingerprint(cwd);
    assert.match(
      (await expectExit(2, ["init", "--example"], { cwd })).stderr,
      /bench\.jsonc exists/,
    );
    await expectExit(0, ["init", "--schemas"], { cwd });
    assert.deepEqual(fingerprint(cwd), before);
  });

  it("writes out the built-in bench with --example", async () => {
    const cwd = scratch();
    await expectExit(0, ["init", "copy", "--example"], { cwd });
    const [copy, own] = [await loadBench(join(cwd, "copy")), await loadBench(ownPath())];
    assert.deepEqual([copy.taskNames, copy.task().hashes], [own.taskNames, own.task().hashes]);
    assert.deepEqual(fingerprint(join(copy.root, "tasks")), fingerprint(join(own.root, "tasks")));
  });
});
