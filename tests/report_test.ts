import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import Papa from "papaparse";
import { chromium, type Page } from "playwright-core";
import { analyzeFolder } from "../lib/report/publish.ts";
import { remove, writeText } from "../lib/system/files.ts";
import { costsAround, inFolder, writeCell, writeRun } from "./support/fake_runs.ts";
import { findChromium, needing } from "./support/needs.ts";

const HOSTILE =
  `</pre></title></svg>"'><script>window.ran=1</script><img src=x onerror="window.ran=1">` +
  `[link](javascript:window.ran=1) | cell\n# heading \x1b]0;title\x07\u202e`;

function writeHostileRuns(out: string): void {
  const meta = { rehearsal: true };
  writeCell(out, { config: "bare", costs: [0.47, 0.27, 0.29], meta });
  writeCell(out, { config: "mp", costs: [2.22, 1.8], meta });
  writeRun(out, {
    config: "mp",
    rep: 3,
    passed: false,
    text: HOSTILE,
    stages: { [HOSTILE]: 1 },
    meta: { ...meta, milestones: 2 },
    score: {
      flags: [HOSTILE],
      conformance: [{ rule: HOSTILE, result: "broken", detail: HOSTILE }],
    },
  });
  writeRun(out, {
    config: HOSTILE,
    task: HOSTILE,
    rep: 1,
    name: `"><img src=x onerror=ran=1>`,
    meta: { ...meta, label: HOSTILE },
  });
  writeRun(out, {
    config: "mp",
    rep: 4,
    meta,
    score: { status: "invalid", cause: `=1+1 ${HOSTILE}`, passed: null },
  });
}

async function withPage(
  out: string,
  test: (page: Page, requests: string[]) => Promise<void>,
): Promise<void> {
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
  ];
  const browser = await chromium.launch({ executablePath: findChromium(), args });
  try {
    // With the page's own policy switched off, escaping alone has to hold.
    const page = await browser.newPage({ bypassCSP: true });
    const requests: string[] = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(join(out, "results.html")).href);
    await test(page, requests);
  } finally {
    await browser.close();
  }
}

describe("the report", () => {
  it(
    "opens in a browser, leads to a diff, and runs nothing from a hostile transcript",
    needing("chromium"),
    inFolder(async (out) => {
      writeHostileRuns(out);
      await analyzeFolder(out);
      remove(join(out, "runs"));
      await withPage(out, async (page, requests) => {
        assert.match(await page.locator("body > :first-child").innerText(), /^REHEARSAL/);
        assert.deepEqual(await page.locator("h2").allInnerTexts(), [
          "Cost against quality",
          "Task by task",
          "Why runs failed",
          "Where the extra dollars went",
          "A pass beside a failure",
          "Warnings",
          "Requirements",
          "Dollars and minutes by stage",
          "Runs",
          "Reproduce",
        ]);
        assert.equal(await page.locator("#cost-quality a circle").count(), 7);

        const change = page.locator(".panel ins", { hasText: "<script>window.ran=1</script>" });
        assert.equal(await change.first().isVisible(), false);
        await page.locator("#runs tr", { hasText: "f1-mp-r3" }).getByRole("link", { name: "diff" })
          .click();
        assert.deepEqual([await change.count(), await change.first().isVisible()], [2, true]);
        assert.match(
          await page.locator(".panel:visible").innerText(),
          /Worker: <\/pre>.*Diff of f1-mp-r3.*hidden: <\/pre>/s,
        );
        await page.locator("#cost-quality a circle").first().click();
        assert.match(await page.locator(".panel:visible h3").innerText(), /: passed$/);

        assert.equal(await page.evaluate("window.ran"), undefined);
        assert.equal(await page.locator("script, img, [onerror], [href^=javascript]").count(), 0);
        assert.equal(requests.length, 1);

        await page.setViewportSize({ width: 360, height: 700 });
        assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
        const background = (): Promise<string> =>
          page.evaluate("getComputedStyle(document.body).backgroundColor");
        await page.emulateMedia({ colorScheme: "dark" });
        assert.notEqual(await background(), "rgb(255, 255, 255)");
        await page.emulateMedia({ media: "print" });
        assert.equal(await background(), "rgb(255, 255, 255)");
      });
    }),
  );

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
