import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../../tests/support/flowbench.ts";
import { repoWith } from "../../../tests/support/repos.ts";
import { fetchChange } from "./fetch_change.ts";

const numbered = (changes = {}) =>
  Array.from({ length: 30 }, (_, line) => `const line${line} = ${changes[line] ?? 0};\n`).join("");

/** A feature in the first and the last commit, and between them a commit that does `between`. */
async function history(between, last = { 1: 1, 2: 2 }) {
  const { path, commits } = await repoWith({
    "Start": { "cart.js": numbered(), "CHANGES.md": "- Old.\n" },
    "First": { "cart.js": numbered({ 1: 1 }), "cart.test.js": "1;\n" },
    "Between": { ...between, "login.js": numbered() },
    "Last": { "cart.js": numbered(last), "CHANGES.md": "- Last.\n- Between.\n- Old.\n" },
  });
  const range = `${commits[1].slice(0, 9)}..${commits[3]}`;
  const fetch = (more) => fetchChange(scratch("git"), { repo: path, commit: range, ...more });
  return { path, commits, fetch };
}

const subjects = ({ commits }) => commits.map(({ message }) => message.trim());

describe("a range of commits", () => {
  it("starts before the first, and leaves out an unrelated one, also in a file they share", async () => {
    const between = { "cart.js": numbered({ 1: 1, 25: 9 }), "CHANGES.md": "- Between.\n- Old.\n" };
    const { path, commits, fetch } = await history(between, { 1: 1, 2: 2, 25: 9 });
    const only = [commits[1], commits[3]];
    for (
      const change of [await fetch({ only }), await fetch({ only, repo: pathToFileURL(path).href })]
    ) {
      assert.deepEqual([subjects(change), change.base], [["First", "Last"], commits[0]]);
      assert.deepEqual(change.written, ["CHANGES.md", "cart.js", "cart.test.js"]);
      assert.equal(await change.trees.result.read("cart.js"), numbered({ 1: 1, 2: 2 }).trimEnd());
    }
    assert.deepEqual(subjects(await (await history({})).fetch()), ["First", "Last"]);
  });

  it("takes in a commit that the others cannot do without, or else is refused", async () => {
    const { commits, fetch } = await history({ "cart.js": numbered({ 1: 1, 2: 9 }) });
    assert.deepEqual(subjects(await fetch()), ["First", "Between", "Last"]);
    await assert.rejects(fetch({ only: [commits[1], commits[3]] }), { reason: "entangled" });
  });

  it("is refused backwards, open or with three dots", async () => {
    const { fetch } = await history({});
    await assert.rejects(fetch({ commit: "HEAD..HEAD~2" }), /Give the older one first/);
    await assert.rejects(fetch({ commit: "HEAD~2.." }), /no range such as FIRST\.\.LAST/);
    await assert.rejects(fetch({ commit: "HEAD~2...HEAD" }), /no range such as/);
  });
});
