import { plain } from "../../system/text.ts";

/** How many colours the style sheet has for arms other than the baseline. */
const CANDIDATE_COLOURS = 7;

/** The style sheet defines each for light and dark. The baseline, at index 0, is grey. */
export function armColour(index: number): string {
  return `var(--c${index === 0 ? 0 : 1 + (index - 1) % CANDIDATE_COLOURS})`;
}

/** Keeps the end of a long name, where `[subagent]` or an arm's override is. */
export function shortened(name: string, most: number): string {
  const letters = [...plain(name).replace(/\s+/g, " ")];
  if (letters.length <= most) return letters.join("");
  const half = Math.floor(most / 2);
  return [...letters.slice(0, half - 1), "…", ...letters.slice(-half)].join("");
}

/** The more decades an axis spans, the fewer ticks each gets. */
function ticksInDecade(decades: number): number[] {
  if (decades > 3) return [1];
  if (decades > 1.8) return [1, 3];
  if (decades > 0.8) return [1, 2, 5];
  return [1, 1.5, 2, 3, 5, 7];
}

/** Round values for a log axis, few enough to read. */
export function logTicks([low, high]: readonly [number, number]): number[] {
  const decades = Math.log10(high / low);
  const stride = Math.ceil(decades / 6);
  const ticks: number[] = [];
  for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); power += stride) {
    for (const step of ticksInDecade(decades)) {
      ticks.push(Number((step * 10 ** power).toPrecision(2)));
    }
  }
  return ticks.filter((tick) => tick >= low && tick <= high);
}
