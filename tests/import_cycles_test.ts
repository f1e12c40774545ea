import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { ownSources } from "./support/sources.ts";

/** Static, type-only and dynamic imports, and re-exports. */
const RELATIVE_IMPORT = /(?:\bfrom|\bimport\(?)\s*"(\.[^"]+\.ts)"/g;

/** Each cycle that a depth-first walk meets, as `a -> b -> a`. */
function cyclesIn(sources) {
  const imports = new Map();
  for (const { path, text } of sources) {
    const targets = [...text.matchAll(RELATIVE_IMPORT)].map((match) => match[1]);
    imports.set(path, new Set(targets.map((target) => join(dirname(path), target))));
  }
  const cycles = [];
  const done = new Set();
  const visit = (path, trail) => {
    if (trail.includes(path)) {
      cycles.push([...trail.slice(trail.indexOf(path)), path].join(" -> "));
      return;
    }
    if (done.has(path)) return;
    for (const target of imports.get(path) ?? []) visit(target, [...trail, path]);
    done.add(path);
  };
  for (const path of imports.keys()) visit(path, []);
  return cycles;
}

describe("imports", () => {
  it("are followed through types, re-exports and lazy loading", () => {
    const sources = [
      { path: "a.ts", text: 'import type { B } from "./lib/b.ts";' },
      { path: "lib/b.ts", text: 'export { c } from "./c.ts";' },
      { path: "lib/c.ts", text: 'await import(\n  "../a.ts"\n);' },
    ];
    assert.deepEqual(cyclesIn(sources), ["a.ts -> lib/b.ts -> lib/c.ts -> a.ts"]);
  });

  it("form no cycle between the project's files", () => {
    const sources = ownSources(["lib", "scripts", "tools"]);
    assert.ok(sources.length > 100);
    assert.deepEqual(cyclesIn(sources), []);
  });
});
