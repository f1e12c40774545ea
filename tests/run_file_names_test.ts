import assert from "node:assert/strict";
import { basename } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { OUT_FILES } from "../lib/store/out_folder.ts";
import { RUN_FILES, StoredRun } from "../lib/store/stored_run.ts";
import { ownSources } from "./support/sources.ts";

const { whole } = new StoredRun("run");
const turnSuffixes = Object.values(whole.turnFiles(1))
  .map((path) => basename(path).replace(/^turn-01\./, ""));
const names = [
  // The agents' own settings files are called settings.json too.
  ...Object.values(RUN_FILES).filter((name) => name !== RUN_FILES.settings),
  ...Object.values(OUT_FILES).filter((name) => name.includes(".")),
  ...Object.values(whole.paths).map((path) => basename(path)),
  ...["hidden", "suite", "typecheck"].map((check) => basename(whole.logPath(check))),
  ...turnSuffixes.filter((suffix) => suffix.includes(".")),
];

/**
 * The names that the code uses as a path, or as a part of one.
 * Comments and sentences may name them.
 */
function namesSpelledIn(text) {
  const code = text.replace(/^\s*(\/\/|\/?\*).*$/gm, "");
  const spelled = names.filter((name) =>
    new RegExp(`["'\`/]${name.replaceAll(".", "\\.")}["'\`/]`).test(code)
  );
  return [...spelled, ...code.match(/\b(turn|po)-(\$\{|\(?\\d)/g) ?? []];
}

describe("the names of stored files", () => {
  it("are found in a path, but not in a comment or a sentence", () => {
    assert.deepEqual(namesSpelledIn('join(run, "score.json")'), ["score.json"]);
    assert.deepEqual(namesSpelledIn("`${run}/post.diff`"), ["post.diff"]);
    assert.deepEqual(namesSpelledIn("`turn-${number}.times`"), ["turn-${"]);
    assert.deepEqual(namesSpelledIn('// "score.json"\nsay("see score.json for more")'), []);
  });

  it("are spelled only in lib/store", () => {
    const found = ownSources(["lib", "scripts"])
      .filter(({ path }) => !path.startsWith("lib/store/"))
      .flatMap(({ path, text }) => namesSpelledIn(text).map((name) => `${path}: ${name}`));
    assert.deepEqual(found, []);
  });
});
