import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { chromium, type Page } from "playwright-core";
import { analyzeFolder } from "../../lib/report/publish.ts";
import { remove } from "../../lib/system/files.ts";
import { inFolder, writeHostileRuns } from "../support/fake_runs.ts";
import { findChromium, needing } from "../support/needs.ts";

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
          "Task by task",
          "Cost against quality",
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
});
