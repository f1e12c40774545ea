import type * as PlotLibrary from "@observablehq/plot";
import { plain } from "../../system/text.ts";
import { Markup } from "./markup.ts";

/** Two charts fit side by side on a desk, and one on a phone with its text still legible. */
export const CHART_WIDTH = 440;

export interface Plotter {
  Plot: typeof PlotLibrary;
  draw(description: string, options: PlotLibrary.PlotOptions): Markup;
}

/** Charts are drawn here, to SVG, so that the report needs no script. */
export async function loadPlotter(): Promise<Plotter> {
  const [Plot, { parseHTML }] = await Promise.all([
    import("@observablehq/plot"),
    import("linkedom"),
  ]);
  const { document } = parseHTML("<html></html>") as unknown as Required<
    Pick<PlotLibrary.PlotOptions, "document">
  >;
  const draw: Plotter["draw"] = (description, options) => {
    const chart = Plot.plot({ document, width: CHART_WIDTH, className: "chart", ...options });
    chart.querySelector("style")?.remove();
    chart.setAttribute("role", "group");
    // linkedom escapes text nodes in full, but attributes only in part: no text of others' goes into one.
    chart.setAttribute("aria-label", description);
    return new Markup(
      chart.outerHTML.replace(/(?<= (?:c?[xy]|[xy][12]|width|height)="\d+\.\d)\d+"/g, '"'),
    );
  };
  return { Plot, draw };
}

/** Keeps the end of a long name, where `[subagent]` or an arm's override is. */
export function shortened(name: string, most: number): string {
  const letters = [...plain(name).replace(/\s+/g, " ")];
  const half = Math.floor(most / 2);
  return (letters.length <= most
    ? letters
    : [...letters.slice(0, half - 1), "…", ...letters.slice(-half)]).join("");
}

const COLOURS = 8;

/** The style sheet defines each for light and dark. The baseline, at index 0, is grey. */
export function colourOf(index: number): string {
  return `var(--c${index === 0 ? 0 : 1 + (index - 1) % (COLOURS - 1)})`;
}

/** Round values for a log axis, few enough to read. */
export function logTicks([low, high]: readonly [number, number]): number[] {
  const decades = Math.log10(high / low);
  const steps = decades > 3
    ? [1]
    : decades > 1.8
    ? [1, 3]
    : decades > 0.8
    ? [1, 2, 5]
    : [1, 1.5, 2, 3, 5, 7];
  const ticks: number[] = [];
  for (
    let power = Math.floor(Math.log10(low));
    power <= Math.log10(high);
    power += Math.ceil(decades / 6)
  ) {
    ticks.push(...steps.map((step) => Number((step * 10 ** power).toPrecision(2))));
  }
  return ticks.filter((tick) => tick >= low && tick <= high);
}
