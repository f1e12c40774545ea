import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { ownPath } from "../lib/bench/embedded.ts";
import { walk } from "../lib/system/files.ts";

const LAYERS = [
  ["std", "stats", "system"],
  ["languages"],
  ["sandbox"],
  ["bench"],
  ["store", "packs"],
  ["agents", "accounting"],
  ["workspace"],
  ["metrics"],
  ["finalize"],
  ["run"],
  ["analysis"],
  ["campaign"],
  ["authoring", "diagnostics"],
  ["report", "ui"],
];

const lib = join(ownPath(), "lib");
const sources = walk(lib).filter((path) => path.endsWith(".ts") && !path.endsWith("_test.ts"))
  .map((path) => ({ path, text: Deno.readTextFileSync(join(lib, path)) }));
const imports = sources.flatMap(({ path, text }) =>
  [...text.matchAll(/(?:from |import\()"(\.[^"]+\.ts)"/g)].map(([, target]) => ({
    from: path,
    to: join(dirname(path), target),
  }))
);
const folderOf = (path) => path.split("/")[0];
const layerOf = (path) => LAYERS.findIndex((layer) => layer.includes(folderOf(path)));

describe("lib/", () => {
  it("imports only from its own folder and from earlier layers", () => {
    assert.ok(imports.length > 100);
    assert.deepEqual(sources.filter(({ path }) => layerOf(path) < 0).map(({ path }) => path), []);
    const upward = imports.filter(({ from, to }) =>
      folderOf(from) !== folderOf(to) && !(layerOf(to) >= 0 && layerOf(to) < layerOf(from))
    );
    assert.deepEqual(upward, []);
  });

  it("keeps what it knows of each CLI inside agents/", () => {
    assert.deepEqual(
      imports.filter(({ from, to }) => folderOf(from) !== "agents" && /^agents\/[^/]+\//.test(to)),
      [],
    );
  });

  it("names no task or pack in its code", () => {
    const code = (text) => text.replace(/\/\*[^]*?\*\/|^\s*\/\/.*$/gm, "");
    const naming = sources.filter(({ text }) =>
      /ledgerly|superpowers|pocock|\bF[1-4]\b|\bWV\d/i.test(code(text))
    );
    assert.deepEqual(naming.map(({ path }) => path), []);
  });
});
