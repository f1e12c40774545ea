import type { Task } from "../../bench/task.ts";
import { wordsIn } from "../../languages/outline/read_outline.ts";
import { type ChangedCode, codeOfTask } from "./changed_code.ts";
import { interfaceOf, interfaceSection, unstatedIn, withoutInterface } from "./interface.ts";
import { linesHeldBy, namesHeldBy, solutionLines, tellingNames } from "./leaks.ts";
import { newPrivateNames } from "./private_names.ts";

/** What makes a prompt and a brief unfair, whoever wrote them. */
export interface TextFaults {
  /** What the hidden tests need, and neither text gives. */
  unstated: string[];
  /** The lines of the solution that either holds. */
  solutionLines: string[];
  /** The solution's private names that either holds. */
  privateNames: string[];
  /** The names by which the prompt seems to tell the fix. */
  tellsFix: string[];
}

export function faultsOf(
  { prompt, brief }: { prompt: string; brief: string },
  code: ChangedCode,
): TextFaults {
  const needs = interfaceOf(code);
  const both = `${prompt}\n${brief}`;
  const section = interfaceSection(needs);
  const required = new Set(section.split("\n"));
  const ownWords = both.split("\n").filter((line) => !required.has(line)).join("\n");
  return {
    unstated: unstatedIn(both, needs, code.newWords),
    solutionLines: linesHeldBy(ownWords, solutionLines(code)),
    privateNames: namesHeldBy(ownWords, newPrivateNames(code))
      .filter((name) => !wordsIn(section).includes(name)),
    tellsFix: tellingNames(withoutInterface(prompt), code),
  };
}

export async function faultsOfTask(task: Task): Promise<TextFaults> {
  const code = await codeOfTask(task);
  if (!code) return { unstated: [], solutionLines: [], privateNames: [], tellsFix: [] };
  return faultsOf({ prompt: task.milestones[0].prompt, brief: task.brief.text }, code);
}

function firstFew(items: readonly string[]): string {
  return `${items.slice(0, 20).join(", ")}${items.length > 20 ? " and more" : ""}`;
}

/** A sentence or two for each kind of fault. */
export function describeFaults(faults: TextFaults): string[] {
  const { unstated, solutionLines, privateNames, tellsFix } = faults;
  const warnings = [];
  if (unstated.length > 0) {
    warnings.push(
      `the hidden tests use ${firstFew(unstated)}, which neither the prompt nor the brief ` +
        "gives. A worker would have to guess. Name each in one of them.",
    );
  }
  if (solutionLines.length > 0) {
    warnings.push(
      `the prompt or the brief holds the solution's code: \`${solutionLines[0]}\`. Take it out.`,
    );
  }
  if (privateNames.length > 0) {
    warnings.push(
      `the prompt or the brief names ${
        firstFew(privateNames)
      }, which the solution keeps private. ` +
        "Take that out.",
    );
  }
  if (tellsFix.length > 0) {
    warnings.push(
      `the prompt seems to tell the fix: it names ${firstFew(tellsFix)}, which the solution uses ` +
        "and no test does. Say what is wrong, and not how to mend it.",
    );
  }
  return warnings;
}
