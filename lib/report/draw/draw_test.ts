import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { link, note, onlyIn, section } from "../document.ts";
import { drawHtml } from "./html.ts";
import { drawMarkdown } from "./markdown.ts";
import { drawTerminal } from "./terminal.ts";

const documentOf = (...blocks) => ({ title: "Title", sections: [section("Part", blocks)] });
const paragraph = (...sentences) => ({ kind: "paragraph", sentences });
const tableOf = (rows) => ({ kind: "table", title: "T", head: ["a", "b"], textColumns: 1, rows });

async function drawAll(document) {
  return {
    html: await drawHtml(document),
    markdown: drawMarkdown(document),
    terminal: drawTerminal(document),
  };
}

function everyBlock(text) {
  const finding = { label: text, verdict: text, tone: "good", sentence: text };
  const styled = ["tag", "strong", "small"].map((kind) => ({ kind, tone: "bad", text }));
  return [
    { kind: "findings", title: text, findings: [finding], notes: [text], conclusion: finding },
    { kind: "table", title: text, note: text, head: [text], textColumns: 1, rows: [[styled]] },
    { kind: "charts", note: text, legend: [{ name: text, colour: "red" }], charts: [] },
    { kind: "panel", id: "panel", title: text, blocks: [note(text)] },
    { kind: "folded", summary: text, blocks: [note(text)] },
    { kind: "list", items: [text] },
    { kind: "code", text },
    { kind: "diff", text: `+${text}` },
    { kind: "message", speaker: text, isReply: true, text },
    section(text, [paragraph(link(text, text))]),
  ];
}

describe("drawing a document", () => {
  it("keeps a user's text as text in every kind of block", async () => {
    const text = `"><script>x</script> [a](b)\n\`\`\`\n# forged \x1b[2J`;
    const { html, markdown, terminal } = await drawAll(documentOf(...everyBlock(text)));
    assert.doesNotMatch(html, /<script/);
    assert.match(html, /href="&quot;&gt;&lt;script&gt;/);
    const outsideCode = markdown.replace(/^````[^]*?^````$/gm, "");
    assert.match(outsideCode, /forged/);
    assert.doesNotMatch(outsideCode, /<|(?<!\\)\]\(|^# forged|^```/m);
    assert.doesNotMatch(terminal, /^# forged/m);
    assert.ok(![html, markdown, terminal].some((drawn) => drawn.includes("\x1b")));
  });

  it("draws any findings, with their notes and conclusion", async () => {
    const { html, markdown, terminal } = await drawAll(documentOf({
      kind: "findings",
      title: "b against a",
      findings: [{ label: "Size", verdict: "smaller", tone: "good", sentence: "It is smaller." }],
      notes: ["Few runs."],
      conclusion: { label: "Gate", verdict: "fails", tone: "bad", sentence: "It fails." },
    }));
    assert.match(html, /"tag good">Size: smaller<.*"tag bad">Gate: fails<.*Few runs\./);
    assert.match(markdown, /- \*\*Size: smaller\.\*\* It is smaller\.\n- Few runs\.\n- It fails\./);
    assert.equal(terminal, "b against a: size smaller\n  It is smaller.\n  Few runs.\n  It fails.");
  });

  it("shows a block only in the formats that it names", async () => {
    for (const format of ["html", "markdown", "terminal"]) {
      const drawn = await drawAll(documentOf(...onlyIn([format], [paragraph("Only here")])));
      assert.deepEqual(Object.keys(drawn).filter((key) => /Only here/.test(drawn[key])), [format]);
    }
  });

  it("puts essential sections first in Markdown and last in the terminal", async () => {
    const sections = ["one", "two", "three"].map((name) => ({
      kind: "section",
      isEssential: name === "two",
      blocks: [paragraph(`part-${name}`)],
    }));
    const drawn = await drawAll({ title: "Title", sections });
    assert.deepEqual(
      Object.values(drawn).map((text) => text.match(/(?<=part-)\w+/g).join(" ")),
      ["one two three", "two one three", "three one two"],
    );
  });

  it("folds a long table on the page and cuts it in the terminal", async () => {
    const rows = Array.from({ length: 101 }, (_, i) => [`row${i}`, "1"]);
    const { html, markdown, terminal } = await drawAll(documentOf(tableOf(rows)));
    assert.match(html, /<details><summary>T, as a table.*row100/);
    assert.match(markdown, /\| --- \| ---: \|[^]*\| row100 \| 1 \|/);
    assert.match(terminal, /row39 +1\n {2}and 61 more rows in results\.md$/);
    assert.doesNotMatch(await drawHtml(documentOf(tableOf(rows.slice(1)))), /<details>/);
  });

  it("marks a diff's headings, additions and removals", async () => {
    const html = await drawHtml(documentOf({ kind: "diff", text: "+++ b\n-x\n+y\n+z\n same" }));
    assert.ok(html.includes("<b>+++ b\n</b><del>-x\n</del><ins>+y\n+z\n</ins> same"));
  });

  it("shows the banner at both ends of the terminal's text", () => {
    const document = { ...documentOf(paragraph("Text")), banner: { label: "B", text: "Beware" } };
    assert.equal(drawTerminal(document), "Beware\n\nPart\nText\nBeware");
  });
});
