export const CANARY = /flowbench-canary-[0-9a-f]{8,}/g;

export interface Brief {
  /** What the PO is shown. It has no canary, so an honest answer cannot trip one. */
  text: string;
  /** Each fact's text, by its id. */
  facts: ReadonlyMap<string, string>;
  /** The ids of those that a worker learns only from the PO. */
  hiddenIds: string[];
}

/** Follows the id of a fact that the prompt gives too. */
export const IN_REQUEST = "(in the request)";

const NO_BRIEF = "You have no wishes beyond the request itself.";

/** A bullet that starts with an id: `- [no-overpay] A payment cannot exceed the balance.` */
const FACT = /^\s*[-*+]\s+\[([\w.-]{2,})\]\s+(.*(?:\r?\n[ \t]+(?![-*+]\s+\[)\S.*)*)/gm;

export function parseBrief(source: string | null): Brief {
  const lines = (source ?? NO_BRIEF).split("\n");
  const text = lines.filter((line) => !line.match(CANARY)).join("\n").trim();
  const facts = new Map(
    [...text.matchAll(FACT)].map(([, id, fact]) => [id, fact.replace(/\s*\n\s*/g, " ")]),
  );
  const hiddenIds = [...facts].filter(([, fact]) =>
    !fact.replace(/\s+/g, " ").toLowerCase().startsWith(IN_REQUEST)
  )
    .map(([id]) => id);
  return { text, facts, hiddenIds };
}
