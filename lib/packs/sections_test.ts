import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { sectionsOf, withoutSections } from "./sections.ts";

const TEXT = `---
paths: src/**
---
Intro.

[link]: ./a.md

## Style
\tTabs.

\`\`\`sh
# a comment
\`\`\`

### Names
Short.

Testing
-------
Always.
`;

describe("sections", () => {
  it("knows a heading from front matter and from a comment in code", async () => {
    const headings = (await sectionsOf(TEXT)).map(({ heading }) => heading);
    assert.deepEqual(headings, ["Style", "Names", "Testing"]);
  });

  it("removes a section with those below it, and nothing else", async () => {
    const without = (name) => withoutSections(TEXT, (heading) => heading === name);
    assert.equal(await without("Style"), TEXT.replace(/## Style[^]*(?=Testing)/, ""));
    assert.equal(await without("Names"), TEXT.replace("### Names\nShort.\n\n", ""));
    assert.equal(await without("None"), TEXT);
  });
});
