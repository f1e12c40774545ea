import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { inFolder, writeCell, writeRun } from "../../tests/support/fake_runs.ts";
import { loadRuns } from "../analysis/dataset/load_campaign.ts";
import { analyze } from "../analysis/results.ts";
import { drawMarkdown } from "./draw/markdown.ts";
import { drawTerminal } from "./draw/terminal.ts";
import { buildReport } from "./report.ts";

const reportOf = (out, options = {}) => buildReport(analyze(loadRuns(out, {})), options);

/** Every block and inline of one kind, at any depth. */
function partsOf(value, kind) {
  if (typeof value !== "object" || value === null) return [];
  const inner = Object.values(value).flatMap((part) => partsOf(part, kind));
  return value.kind === kind ? [value, ...inner] : inner;
}

function writeTwoArms(out) {
  writeCell(out, { config: "bare", costs: [1, 1.1], passes: 1 });
  writeCell(out, { config: "flow", costs: [2, 2.2] });
}

describe("the report's document", () => {
  it(
    "links only to anchors that it holds",
    inFolder((out) => {
      writeTwoArms(out);
      const report = reportOf(out);
      const targets = [...partsOf(report, "section"), ...partsOf(report, "panel")];
      const anchors = targets.map(({ id }) => `#${id}`);
      const links = partsOf(report, "link").map(({ href }) => href);
      assert.ok(links.includes("#run-4-diff"));
      assert.deepEqual(links.filter((href) => !anchors.includes(href)), []);
    }),
  );

  it(
    "holds the diff of each milestone",
    inFolder((out) => {
      writeRun(out, { config: "bare", rep: 1, meta: { milestones: 2 } });
      const files = partsOf(reportOf(out), "diff").map(({ text }) => /m\d\.ts/.exec(text)[0]);
      assert.deepEqual(files, ["m1.ts", "m2.ts"]);
    }),
  );

  it(
    "states the gate in the terminal alone when --gate is given with no rule",
    inFolder((out) => {
      writeTwoArms(out);
      const report = reportOf(out, { gate: true });
      assert.match(drawTerminal(report), /the gate:/);
      assert.doesNotMatch(drawMarkdown(report), /the gate:/);
      assert.doesNotMatch(drawTerminal(reportOf(out)), /the gate:/);
    }),
  );
});
