// The prompt and the brief that need no model.
import type { ShippedChange } from "../change/shipped_change.ts";
import type { DraftRequirement } from "../trial/test_outcomes.ts";
import { type ChangedCode, codeOfChange } from "./changed_code.ts";
import { factsOf } from "./facts.ts";
import { interfaceOf, interfaceSection } from "./interface.ts";
import { solutionLines, withoutSolution } from "./leaks.ts";
import { writtenWords } from "./written_words.ts";

export interface Drafts {
  title: string;
  prompt: string;
  brief(requirements: readonly DraftRequirement[]): string;
  code: ChangedCode;
}

/** Characters of one message, changelog or document, and of all the documents together. */
const MAX_TEXT = 3000;
const MAX_DOCUMENTATION = 12_000;

/** Cuts at the end of a line. */
export function shortened(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit).replace(/\n.*$/, "")}\n…`;
}

/** The PO never sees the canary in the first line. */
export function briefText(facts: readonly { id: string; text: string }[], more = ""): string {
  const canary = `flowbench-canary-${crypto.randomUUID().replaceAll("-", "").slice(0, 16)}`;
  const advice = "Reword each fact as the product owner would put it, and keep its id.";
  const wishes = facts.length > 0
    ? ["What you want from this change:", "", ...facts.map(({ id, text }) => `- [${id}] ${text}`)]
    : ["You have no wishes beyond the request itself."];
  const parts = [`<!-- ${canary}: keep this line. ${advice} -->`, wishes.join("\n"), more];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

export async function draftTexts(
  change: ShippedChange,
  { isTest, mirror }: { isTest: (path: string) => boolean; mirror?: string },
): Promise<Drafts> {
  const code = await codeOfChange(change, isTest);
  const written = await writtenWords({ ...change, source: mirror ?? change.source }, {
    code,
    isTest,
  });
  const solution = solutionLines(code);
  const safe = (text: string): string => shortened(withoutSolution(text, solution), MAX_TEXT);

  // A branch's only commit often repeats the message of its merge.
  const messages = written.messages.map(safe).filter((message, index, all) =>
    message && !all.some((other, place) => place !== index && other.startsWith(`${message}\n`))
  );
  const request = messages.join("\n\n") || "Make the change.";
  const changelog = written.changelog.map(safe).filter(Boolean).join("\n\n");
  const prompt = [
    request,
    changelog && `## For the changelog\n\n${changelog}`,
    interfaceSection(interfaceOf(code)),
  ];

  // Quoted, so that no item of a list reads as a fact.
  const documents = written.documentation
    .map(({ subject, text }) => ({ subject, text: safe(text) }))
    .filter(({ text }) => text !== "")
    .map(({ subject, text }) => `On ${subject}:\n\n${text.replace(/^/gm, "> ")}`);
  const documentation = documents.length === 0 ? "" : shortened(
    ["What you mean the documentation to say:", ...documents].join("\n\n"),
    MAX_DOCUMENTATION,
  );

  return {
    title: request.split("\n")[0],
    prompt: `${prompt.filter(Boolean).join("\n\n")}\n`,
    brief: (requirements) => briefText(factsOf(requirements, { code, solution }), documentation),
    code,
  };
}
