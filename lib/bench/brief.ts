export const CANARY = /flowbench-canary-[0-9a-f]{8,}/g;

export interface Brief {
  /** What the PO is shown. It has no canary, so an honest answer cannot trip one. */
  text: string;
  factIds: string[];
}

const NO_BRIEF = "You have no wishes beyond the request itself.";

/** A bullet that starts with an id: `- [no-overpay] A payment cannot exceed the balance.` */
const FACT = /^\s*[-*+]\s+\[([\w.-]{2,})\]\s/gm;

export function parseBrief(source: string | null): Brief {
  const lines = (source ?? NO_BRIEF).split("\n");
  const text = lines.filter((line) => !line.match(CANARY)).join("\n").trim();
  const factIds = [...text.matchAll(FACT)].map(([, id]) => id);
  return { text, factIds };
}
