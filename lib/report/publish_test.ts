import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import Papa from "papaparse";
import {
  costsAround,
  inFolder,
  writeCell,
  writeHostileRuns,
  writeRun,
} from "../../tests/support/fake_runs.ts";
import { remove, writeText } from "../system/files.ts";
import { analyzeFolder } from "./publish.ts";

describe("the report", () => {
  it(
    "keeps hostile text as text in Markdown, CSV and the terminal",
    inFolder(async (out) => {
      writeHostileRuns(out);
      const terminal = await analyzeFolder(out);
      const [markdown, csv] = ["results.md", "runs.csv"].map((name) =>
        Deno.readTextFileSync(join(out, name))
      );
      for (const text of [terminal, markdown, csv]) {
        assert.ok(text.includes("window.ran=1"));
        assert.ok(!["\x1b", "\x07", "\u202e", "\n# heading"].some((mark) => text.includes(mark)));
      }
      const prose = markdown.slice(0, markdown.indexOf("## Reproduce"));
      assert.doesNotMatch(prose, /<|(?<!\\)\]\(|(?<!\\)\| cell/);
      const rows: Record<string, string>[] =
        Papa.parse(csv, { header: true, skipEmptyLines: true }).data;
      assert.equal(rows.length, 8);
      assert.match(rows[7].cause, /^'=1\+1/);
    }),
  );

  it(
    "does not follow a link out of a run's folder, and cuts a huge diff",
    inFolder(async (out) => {
      const run = writeRun(out, { config: "bare", rep: 1 });
      writeText(join(out, "private.txt"), "not for the team");
      remove(join(run, "suite.txt"));
      Deno.symlinkSync(join(out, "private.txt"), join(run, "suite.txt"));
      writeText(join(run, "post.diff"), "x".repeat(3_000_000));
      await analyzeFolder(out);
      const page = Deno.readTextFileSync(join(out, "results.html"));
      assert.ok(!page.includes("not for the team") && page.length < 300_000);
      assert.match(page, /cut: 2800000 more bytes are in post\.diff/);
    }),
  );

  it(
    "draws every run of a large campaign, holds its rare failure, and links the rest to their folders",
    inFolder(async (out) => {
      writeCell(out, { config: "bare", costs: costsAround(1, 200) });
      writeCell(out, { config: "mp", costs: costsAround(2, 200), passes: 199 });
      await analyzeFolder(out);
      const page = Deno.readTextFileSync(join(out, "results.html"));
      assert.deepEqual([/<circle/g, /<article/g].map((tag) => page.match(tag)?.length), [400, 300]);
      assert.ok(
        page.includes("f1-mp-r200: failed") && page.includes('href="runs/f1-mp-r199/post.diff"'),
      );
    }),
  );
});
