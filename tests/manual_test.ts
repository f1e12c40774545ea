import assert from "node:assert/strict";
import { basename, dirname, join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { marked } from "marked";
import { ownPath } from "../lib/bench/embedded.ts";
import { exists } from "../lib/system/files.ts";
import { manualPages, withCurrentTables } from "../tools/manual.ts";

const read = Deno.readTextFileSync;
const readme = join(ownPath(), "README.md");
const words = (path) => read(path).split(/\s+/).filter((word) => /[\p{L}\p{N}]/u.test(word)).length;

function tokensOf(path, type) {
  const found = [];
  marked.walkTokens(marked.lexer(read(path)), (token) => token.type === type && found.push(token));
  return found;
}

/** As GitHub makes them. */
function anchors(path) {
  return tokensOf(path, "heading").map(({ text }) =>
    text.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")
  );
}

describe("the manual", () => {
  it("has the code's flags and keys in its tables", () => {
    for (const path of manualPages()) {
      const current = marked.parse(withCurrentTables(read(path)));
      assert.equal(marked.parse(read(path)), current, `${path}: run \`deno task manual\``);
    }
  });

  it("stays short", () => {
    assert.ok(words(join(ownPath(), "docs/guide.md")) <= 4000);
    const total = [readme, ...manualPages()].map(words).reduce((sum, count) => sum + count);
    assert.ok(total < 28_000, `${total} words`);
  });

  it("links only to pages and headings that exist", () => {
    for (const page of [readme, join(ownPath(), "CHANGELOG.md"), ...manualPages()]) {
      for (const { href } of tokensOf(page, "link")) {
        const [file, anchor] = href.split("#");
        const target = file ? join(dirname(page), file) : page;
        assert.ok(exists(target), `${page}: ${href}`);
        assert.ok(!anchor || anchors(target).includes(anchor), `${page}: ${href}`);
      }
    }
  });

  it("has every page in the README", () => {
    const linked = tokensOf(readme, "link").map(({ href }) => basename(href));
    assert.deepEqual(manualPages().filter((path) => !linked.includes(basename(path))), []);
  });
});
