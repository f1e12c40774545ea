import { type ReportDocument, shownIn } from "../document.ts";
import { drawBlocks } from "./html_blocks.ts";
import { Markup, markup } from "./markup.ts";
import STYLE from "./style.css" with { type: "text" };
import { loadChartDrawer } from "./svg.ts";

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
