import assert from "node:assert/strict";
import { join, relative } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../tests/support/flowbench.ts";
import { writeFiles } from "../../tests/support/tiny_bench.ts";
import { NO_ACCESS } from "./access.ts";
import { readablePaths, viewOf } from "./view.ts";

describe("what a sandbox shows", () => {
  const files = ["nvm/bin/node", "src/repo/lib/a.js", "src/repo/cache/tool/a", "bench/agent/a"];
  const home = writeFiles(scratch(), Object.fromEntries(files.map((file) => [file, ""])));
  Deno.symlinkSync("src/repo/lib", join(home, "into-repo"));
  Deno.symlinkSync("src", join(home, "above-repo"));
  const at = (...paths) => paths.map((path) => join(home, path));
  const fromHome = (paths) => paths.map((path) => relative(home, path));
  const rules = {
    ".": "toolchains",
    "src/repo": "files",
    "src/repo/cache": "toolchains",
    "bench": "named",
  };
  const hide = Object.entries(rules).map(([path, except]) => ({ path: join(home, path), except }));
  const asked = at(
    ...["nvm/bin", "src/repo", "src/repo/lib", "into-repo", "src/repo/lib/a.js"],
    ...["src/repo/cache/tool", "bench", "bench/agent", "absent"],
  );

  it("has no toolchain in a repo or the bench, by any link", () => {
    const readable = readablePaths({ ...NO_ACCESS, hide }, asked);
    assert.deepEqual(fromHome(readable), ["nvm/bin", "src/repo/cache/tool"]);
  });

  it("has what is named in the bench, and of a repo only single files", () => {
    assert.deepEqual(fromHome(readablePaths({ ...NO_ACCESS, hide, read: asked }, [])), [
      "nvm/bin",
      "src/repo/lib/a.js",
      "src/repo/cache/tool",
      "bench/agent",
    ]);
  });

  it("covers a repo under every path that leads to it", () => {
    const { shown, covered } = viewOf(at("src", "above-repo", "src/repo/cache/tool"), hide);
    assert.deepEqual(fromHome(shown), ["src", "above-repo", "src/repo/cache/tool"]);
    assert.deepEqual(fromHome(covered), ["src/repo", "above-repo/repo"]);
  });
});
