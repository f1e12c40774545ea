import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { exists } from "../lib/system/files.ts";
import { decisionBench, tallies } from "./support/decisions.ts";
import { expectExit } from "./support/flowbench.ts";

describe("decide", () => {
  it("plans more pairs when the first stretch brings no verdict", async () => {
    const cwd = decisionBench();
    // At this gap a stretch has five pairs, and ten wins are needed.
    const decide = ["decide", "bare", "good", "idle", "--budget=99", "--gap=90%", "--json"];
    const { decisions } = (await expectExit(0, decide, { cwd })).json();
    assert.deepEqual(tallies(decisions), [
      ["good", "better", 10, 10, 0, 0],
      ["idle", "no-gain", 2, 0, 2, 0],
    ]);
  });

  it("names what is wrong with a command line", async () => {
    const cwd = decisionBench();
    const cases = {
      "bare good": /--budget 300/,
      "bare bare --budget=5": /bare is named twice/,
      "bare good --budget=5 --gap=150%": /--gap is "150%"/,
      "bare good --budget=5 --jobs=100000": /--jobs is too large\. Give at most 1,000/,
      [`bare good --budget=${"9".repeat(400)}`]: /--budget is too large/,
      [`bare good --budget=5 --timeout=${"9".repeat(400)}`]: /--timeout is "9+"\. Give minutes/,
      "bare good --budget=5 --saving=100%": /--saving is "100%"/,
      "bare good --budget=5 --goal=beter": /Did you mean "better"/,
    };
    for (const [words, message] of Object.entries(cases)) {
      assert.match((await expectExit(2, ["decide", ...words.split(" ")], { cwd })).stderr, message);
    }
    assert.ok(!exists(join(cwd, "decide.json")));
  });
});
