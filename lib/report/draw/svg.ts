import type { PlotOptions } from "@observablehq/plot";
import type { Chart } from "../document.ts";
import { Markup } from "./markup.ts";

/** Two charts fit side by side on a desk, and one on a phone with its text still legible. */
const CHART_WIDTH = 440;
/** The digits of a coordinate after its first decimal, which only add bytes. */
const EXTRA_DIGITS = /(?<= (?:c?[xy]|[xy][12]|width|height)="\d+\.\d)\d+(?=")/g;

export type DrawChart = (chart: Chart) => Markup;

/** Charts are drawn here, to SVG, so that the page needs no script. */
export async function loadChartDrawer(): Promise<DrawChart> {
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
