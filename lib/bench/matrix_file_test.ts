import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "./bench.ts";
import { ownPath } from "./embedded.ts";
import { parseMatrix, readMatrix } from "./matrix_file.ts";

const bench = await loadBench(ownPath());
const parse = (text, task?) =>
  parseMatrix(text, bench, { source: "m.txt", task }).map(({ config, rep, task }) =>
    `${config} ${rep} ${task}`
  );

describe("a matrix file", () => {
  it("gives rep 1 of every line first, on the default task unless it names one", () => {
    assert.deepEqual(parse("bare 1-2 # the baseline\n\n\tSP\t2 – 3\tf2\nmp 01"), [
      "bare 1 F1",
      "mp 1 F1",
      "bare 2 F1",
      "sp 2 F2",
      "sp 3 F2",
    ]);
    assert.deepEqual(parse("bare 1\nbare 1 F1", "F2"), ["bare 1 F2", "bare 1 F1"]);
  });

  it("takes * and @LABEL as its task, and keeps each task's configs together", () => {
    const labels = { a: ["fix", "small"], b: ["feature", "small"], c: ["fix"] };
    const labelled = {
      ...bench,
      taskNames: Object.keys(labels),
      task: (name) => ({ name, labels: labels[name] }),
    };
    const runs = (text, task?) =>
      parseMatrix(text, labelled, { source: "m.txt", task })
        .map(({ config, rep, task }) => `${config}${rep}${task}`).join(" ");
    assert.equal(runs("bare 1 *\nsp 1 *"), "bare1a sp1a bare1b sp1b bare1c sp1c");
    assert.equal(runs("bare 1-2 @FIX"), "bare1a bare1c bare2a bare2c");
    assert.equal(runs("bare 1 @fix\nbare 1 @small\nbare 1 a"), "bare1a bare1c bare1b");
    assert.equal(runs("bare 1", "@feature"), "bare1b");
    assert.throws(
      () => runs("bare 1 @fixx"),
      /m\.txt:1: unknown label "fixx"\. Did you mean "fix"/,
    );
    assert.throws(() => runs("bare 1-99999 *"), /over the limit/);
  });

  it("is refused with the line and the way out", () => {
    const faults = {
      "bare 1\nspdd 1": /m\.txt:2: unknown config "spdd"\. Did you mean "spd"/,
      "bare 1 F9": /m\.txt:1: unknown task "F9"/,
      "bare": /m\.txt:1: "bare" is not CONFIG REP \[TASK\]/,
      "bare 0": /REP is "0"/,
      "bare 3-1": /REP is "3-1"/,
      "bare 1.5": /REP is "1\.5"/,
      "bare 1-3\nbare 2": /m\.txt:2: "bare 2 F1" is on line 1 too/,
      "bare 1-999999999": /over the limit/,
      "# nothing\n": /m\.txt lists no run/,
    };
    for (const [text, message] of Object.entries(faults)) {
      assert.throws(() => parse(text), { message, exitCode: 2 });
    }
  });

  it("that ships with the bench has 19 runs", () => {
    assert.equal(readMatrix(join(ownPath(), "matrix.txt"), bench).length, 19);
  });
});
