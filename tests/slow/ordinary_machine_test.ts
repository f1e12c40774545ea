import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { makeFolder, realPath } from "../../lib/system/files.ts";
import { git } from "../../lib/system/git/git.ts";
import { pathEntries } from "../../lib/system/places.ts";
import { runTool } from "../../lib/system/shell.ts";
import { expectExit, scratch } from "../support/flowbench.ts";
import { benchFrom, MANAGERS, workOn } from "../support/language_repos.ts";
import { needing } from "../support/needs.ts";
import { repoWith } from "../support/repos.ts";
import { tinyBench, writeFiles } from "../support/tiny_bench.ts";

const pathWith = (folder) => [folder, ...pathEntries()].join(":");

async function inSandbox(program, env) {
  const { checks } = (await expectExit(0, ["doctor", "--json"], { cwd: tinyBench(), env })).json();
  return checks.find(({ name }) => name === `${program} in the sandbox`);
}

/** A home in which node is behind a shim that, like asdf's or volta's, reads the home. */
async function homeWithShim() {
  const home = writeFiles(scratch("home"), {
    ".tool-versions": "20",
    ".manager/shims/node":
      '#!/bin/sh\nexec "$HOME/.manager/node/$(cat "$HOME/.tool-versions")/bin/node" "$@"\n',
  });
  const node = (await runTool(["node", "-p", "process.execPath"])).stdout.trim();
  const real = join(makeFolder(join(home, ".manager/node/20/bin")), "node");
  Deno.copyFileSync(realPath(node), real);
  return { HOME: home, PATH: pathWith(join(home, ".manager/shims")) };
}

describe("doctor tries a toolchain in the sandbox", needing("sandbox"), () => {
  it("and finds node behind a version manager's shim", async () => {
    const { state, detail } = await inSandbox("node", await homeWithShim());
    assert.equal(state, "ok", detail);
    assert.match(detail, /^v\d+/);
  });

  it("and finds Rust, also behind rustup", needing("cargo"), async () => {
    assert.match((await inSandbox("rustc", MANAGERS)).detail, /^rustc \d/);
  });

  it("and shows a conda environment's folders, but not its records", async () => {
    const prefix = writeFiles(scratch("conda"), {
      "bin/go":
        `#!/bin/sh\ncd "$(dirname "$0")/.."; cat share/version conda-meta/history; exit 0\n`,
      "share/version": "go version 1\n",
      "conda-meta/history": "a-token\n",
    });
    const { detail } = await inSandbox("go", { PATH: pathWith(join(prefix, "bin")) });
    assert.match(detail, /go version 1/);
    assert.doesNotMatch(detail, /a-token/);
  });

  it("and says so if one works only outside", async () => {
    const home = writeFiles(scratch("home"), {
      "version": "go version 1\n",
      "tools/go": '#!/bin/sh\ncat "$HOME/version"\n',
    });
    const found = await inSandbox("go", { HOME: home, PATH: pathWith(join(home, "tools")) });
    assert.equal(found.state, "warning");
    assert.match(found.detail, /tools\/go fails there: .*No such file/);
  });
});

describe("a repo whose tests read a submodule", () => {
  it("makes a task, also with strict git settings and an unlistable folder on PATH", async () => {
    const cases = await repoWith({ Cases: { "cases.json": [[1, 2]] } }, "cases");
    const { path } = await repoWith({
      Start: {
        "package.json": { type: "module", scripts: { test: "node --test" } },
        "double.js": "export const double = (n) => n;\n",
      },
    });
    await git(path, ["-c", "protocol.file.allow=always", "submodule", "add", cases.path, "data"]);
    await git(path, ["commit", "-qm", "Add the cases"]);
    writeFiles(path, {
      "double.js": "export const double = (n) => 2 * n;\n",
      "test/double.test.js": `import assert from "node:assert";
import fs from "node:fs";
import test from "node:test";
import { double } from "../double.js";
const [[given, wanted]] = JSON.parse(fs.readFileSync("data/cases.json"));
test("doubles", () => assert.equal(double(given), wanted));\n`,
    });
    await git(path, ["add", "-A"]);
    await git(path, ["commit", "-qm", "Double it"]);

    const HOME = writeFiles(scratch("home"), { ".gitconfig": "[safe]\nbareRepository = explicit" });
    const unlistable = scratch("programs");
    Deno.chmodSync(unlistable, 0o111);
    try {
      const bench = await benchFrom(path, { HOME, PATH: pathWith(unlistable) });
      assert.deepEqual(bench.required, ["test/double.test.js::doubles"]);
      const files = { "double.js": "export const double = (n) => n + n;" };
      const score = await workOn(bench, files, "test -f data/cases.json");
      assert.deepEqual([score.passed, score.changed], [true, ["double.js"]]);
    } finally {
      Deno.chmodSync(unlistable, 0o700);
    }
  });
});
