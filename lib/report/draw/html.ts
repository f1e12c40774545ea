import type { PlotOptions } from "@observablehq/plot";
import {
  type Block,
  type Chart,
  type Charts,
  type DecisionCard,
  type FindingLine,
  type Findings,
  type Inline,
  type ReportDocument,
  shownIn,
  type Table,
  type Tiles,
} from "../document.ts";
import { type Content, Markup, markup } from "./markup.ts";
import STYLE from "./style.css" with { type: "text" };
import { wordsOf } from "./text.ts";

/** Two charts fit side by side on a desk, and one on a phone with its text still legible. */
const CHART_WIDTH = 440;
/** The digits of a coordinate after its first decimal, which only add bytes. */
const EXTRA_DIGITS = /(?<= (?:c?[xy]|[xy][12]|width|height)="\d+\.\d)\d+(?=")/g;

type DrawChart = (chart: Chart) => Markup;

/** Charts are drawn here, to SVG, so that the page needs no script. */
async function loadChartDrawer(): Promise<DrawChart> {
  const [Plot, { parseHTML }] = await Promise.all([
    import("@observablehq/plot"),
    import("linkedom"),
  ]);
  const { document } = parseHTML("<html></html>") as unknown as Pick<PlotOptions, "document">;
  return ({ description, plot }) => {
    const svg = Plot.plot({ document, width: CHART_WIDTH, className: "chart", ...plot(Plot) });
    svg.querySelector("style")?.remove();
    svg.setAttribute("role", "group");
    // linkedom escapes attributes only in part, so a user's text must stay in text nodes.
    svg.setAttribute("aria-label", description);
    return new Markup(svg.outerHTML.replace(EXTRA_DIGITS, ""));
  };
}

/** A cell with more characters than this wraps. A name does not. */
const LONG_CELL = 26;
const MOST_OPEN_ROWS = 100;
const DIFF_HEADING = /^(diff --git|@@|\+\+\+ |--- )/;

interface PageContext {
  pageTitle: string;
  drawChart: DrawChart;
  /** That of the blocks' own headings: 2 for `h2`. */
  level: number;
}

function inline(text: Inline): Content {
  if (typeof text === "string") return text;
  if (Array.isArray(text)) return text.map(inline);
  switch (text.kind) {
    case "link":
      return markup`<a href="${text.href}">${inline(text.text)}</a>`;
    case "tag":
      return markup`<span class="tag ${text.tone}">${text.text}</span>`;
    case "strong":
      return markup`<b>${text.text}</b>`;
    case "small":
      return markup`<small>${text.text}</small>`;
    case "bar": {
      const width = `${Math.round(text.share * 100)}%`;
      const track = markup`<span><i class="${text.tone}" style="width:${width}"></i></span>`;
      return markup`<span class="bar"><b>${text.text}</b>${track}</span>`;
    }
  }
}

function heading(title: string | undefined, level: number): Content {
  const tag = new Markup(`h${level}`);
  return title !== undefined && markup`<${tag}>${title}</${tag}>`;
}

function smallPrint(text: string | undefined): Content {
  return text && markup`<p class="note">${text}</p>`;
}

/** Closed content is not laid out, which keeps a large report quick to open. */
function folded(summary: string, content: Content): Markup {
  return markup`<details><summary>${summary}</summary>${content}</details>`;
}

function decisionCard({ tone, advice, reason, figures }: DecisionCard): Markup {
  const boxes = figures.map(({ label, value, beside }) =>
    markup`<div><dt>${label}</dt><dd><b>${value}</b> ${beside}</dd></div>`
  );
  const words = markup`<p class="advice">${advice}</p><p>${reason}</p>`;
  return markup`<div class="decision is-${tone}">${words}<dl>${boxes}</dl></div>`;
}

function tileGroups({ groups }: Tiles): Markup {
  const drawn = groups.map(({ name, columns }) => {
    const squares = columns.map(({ tooltip, tones }) =>
      markup`<span title="${tooltip}">${
        tones.map((tone) => markup`<i class="${tone}"></i>`)
      }</span>`
    );
    return markup`<figure><figcaption>${name}</figcaption><div>${squares}</div></figure>`;
  });
  return markup`<div class="tiles">${drawn}</div>`;
}

function findingRow({ label, verdict, tone, sentence }: FindingLine): Markup {
  const tag = inline({ kind: "tag", tone, text: `${label}: ${verdict}` });
  return markup`<p class="finding">${tag}<span>${sentence}</span></p>`;
}

function findingCard(card: Findings, { pageTitle, level }: PageContext): Markup {
  const content = [
    card.title !== pageTitle && heading(card.title, level),
    card.findings.map(findingRow),
    card.conclusion && findingRow(card.conclusion),
    smallPrint(card.notes.join(" ")),
  ];
  return markup`<div class="verdict">${content}</div>`;
}

/** Scrolls sideways on its own, so that the page never does. */
function grid({ head, rows, textColumns }: Table): Markup {
  const hasBars = head.map((_, i) => rows.some((row) => Object(row[i]).kind === "bar"));
  const classOf = (column: number, cell: Inline = ""): Content => {
    if (hasBars[column]) return markup` class="w bars"`;
    if (column >= textColumns) return false;
    return markup` class="w${wordsOf(cell).length > LONG_CELL && " long"}"`;
  };
  const headings = head.map((cell, i) => markup`<th scope="col"${classOf(i)}>${cell}</th>`);
  const body = rows.map((row) => {
    const cells = row.map((cell, i) => markup`<td${classOf(i, cell)}>${inline(cell)}`);
    return markup`<tr>${cells}`;
  });
  const content = markup`<table><thead><tr>${headings}</thead><tbody>${body}</table>`;
  return markup`<div class="scroll" tabindex="0">${content}</div>`;
}

function table(block: Table, level: number): Content {
  const isFolded = block.isCharted || block.rows.length > MOST_OPEN_ROWS;
  if (block.title && isFolded) return folded(`${block.title}, as a table`, grid(block));
  return [heading(block.title, level), smallPrint(block.note), grid(block)];
}

function chartGroup({ note, legend, charts }: Charts, drawChart: DrawChart): Content {
  const keys = legend.map(({ name, colour }) =>
    markup`<span><i style="background:${colour}"></i>${name}</span>`
  );
  const figures = charts.map((chart) =>
    markup`<figure><figcaption>${chart.caption}</figcaption>${drawChart(chart)}</figure>`
  );
  return [
    smallPrint(note),
    markup`<p class="legend">${keys}</p><div class="charts">${figures}</div>`,
  ];
}

/** Neighbouring lines of one kind share an element, since many elements slow a browser. */
function diffLines(diff: string): Content {
  const stretches: { kind: string; text: string }[] = [];
  for (const line of diff.split(/(?<=\n)/)) {
    const kind = DIFF_HEADING.test(line) ? "heading" : line[0];
    const last = stretches.at(-1);
    if (last && last.kind === kind) last.text += line;
    else stretches.push({ kind, text: line });
  }
  return stretches.map(({ kind, text }) => {
    if (kind === "heading") return markup`<b>${text}</b>`;
    if (kind === "+") return markup`<ins>${text}</ins>`;
    if (kind === "-") return markup`<del>${text}</del>`;
    return text;
  });
}

function drawBlock(block: Block, context: PageContext): Content {
  const { level } = context;
  const titled = (title: string | undefined, blocks: readonly Block[]): Content => [
    heading(title, level),
    drawBlocks(blocks, { ...context, level: level + 1 }),
  ];
  switch (block.kind) {
    case "section": {
      const id = block.id && markup` id="${block.id}"`;
      const name = block.id && !block.title && markup` aria-label="${block.id}"`;
      return markup`<section${id}${name}>${titled(block.title, block.blocks)}</section>\n`;
    }
    case "panel": {
      const content = titled(block.title, block.blocks);
      return markup`<article class="panel" id="${block.id}">${content}</article>`;
    }
    case "folded":
      return folded(block.summary, drawBlocks(block.blocks, context));
    case "decision":
      return decisionCard(block);
    case "tiles":
      return tileGroups(block);
    case "columns": {
      const sides = [block.left, block.right]
        .map((side) => markup`<div>${drawBlocks(side, context)}</div>`);
      return markup`<div class="columns">${sides}</div>`;
    }
    case "findings":
      return findingCard(block, context);
    case "table":
      return table(block, level);
    case "charts":
      return chartGroup(block, context.drawChart);
    case "paragraph":
      return markup`<p>${block.sentences.map((sentence) => [inline(sentence), " "])}</p>`;
    case "note":
      return smallPrint(block.text);
    case "list":
      return markup`<ul>${block.items.map((item) => markup`<li>${item}`)}</ul>`;
    case "code":
      return markup`<pre>${block.text}</pre>`;
    case "diff":
      return markup`<pre>${diffLines(block.text)}</pre>`;
    case "message": {
      const content = markup`<b>${block.speaker}</b><pre>${block.text}</pre>`;
      return markup`<div class="message${block.isReply && " reply"}">${content}</div>`;
    }
  }
}

function drawBlocks(blocks: readonly Block[], context: PageContext): Content {
  return shownIn("html", blocks).map((block) => drawBlock(block, context));
}

/** The second line of defence, after escaping: no script may run, and nothing may be fetched. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/** One file that needs no network and runs no script. */
export async function drawHtml({ title, banner, sections }: ReportDocument): Promise<string> {
  const drawChart = await loadChartDrawer();
  const body = drawBlocks(sections, { pageTitle: title, drawChart, level: 2 });
  const menu = shownIn("html", sections).map(({ id, title }) =>
    id && title && markup`<a href="#${id}">${title}</a>`
  );
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${banner && `${banner.label}: `}${title} · flowbench</title>
<style>${new Markup(STYLE)}</style></head>
<body>${banner && markup`<p class="banner" role="note">${banner.text}</p>`}
<header><p class="note">flowbench report</p><h1>${title}</h1>
<nav>${menu}</nav></header>
<main>${body}</main></body></html>
`.source;
}
