import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { commandForFile } from "../packages.ts";
import { allRunners, withTestFiles } from "../registry.ts";
import { node } from "./node.ts";

async function commandIn(files, tests) {
  const textOf = (content = "") => typeof content === "string" ? content : JSON.stringify(content);
  const tree = { paths: Object.keys(files), read: (path) => Promise.resolve(textOf(files[path])) };
  return (await node.detect({ base: tree, result: tree, tests }, allRunners())).test.command;
}

const tested = (test) => ({ scripts: { test } });
const foldersIn = (command) => [...command.matchAll(/cd "\$WORK"\/(\S+)/g)].map(([, it]) => it);

const WORKSPACE = {
  "package.json": tested("turbo run test"),
  "turbo.json": { tasks: { test: { dependsOn: ["^build", "codegen"] } } },
  "pnpm-workspace.yaml": "packages: ['./packages/*', '!packages/old']",
  "packages/a/package.json": tested("vitest run"),
  "packages/b/package.json": tested("node --test"),
  "packages/old/package.json": tested("vitest"),
  "packages/a/fixture/package.json": tested("vitest"),
};
const TEST = "packages/a/a.test.ts";

describe("a workspace's test command", () => {
  it("runs every member, after what Turborepo runs first", async () => {
    const command = await commandIn(WORKSPACE, [TEST]);
    assert.deepEqual(foldersIn(command), ["packages/a", "packages/b"]);
    assert.match(command.split("\n")[0], /turbo run build codegen/);
  });

  it("narrows to the package that holds a file", async () => {
    const command = await commandIn(WORKSPACE, [TEST]);
    assert.deepEqual(foldersIn(withTestFiles(node, command, [TEST])), ["packages/a"]);
    assert.match(commandForFile(command, TEST), /^[^\n|]*turbo run [^\n|]*vitest run [^\n|]*$/);
  });
});

describe("a project in a subfolder", () => {
  it("runs there, after its generator and without its linter", async () => {
    const command = await commandIn({
      "package.json": { devDependencies: { prettier: "3" } },
      "web/package.json": tested("eslint . && prisma generate && jest"),
    }, ["web/test/a.test.js"]);
    assert.match(
      command,
      /^cd web && export PATH=\S+ && prisma generate && node_modules\/.bin\/jest/,
    );
  });
});
