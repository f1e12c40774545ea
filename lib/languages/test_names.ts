// A report does not say what language a test is in, so each language is asked in turn.
import type { TestNaming } from "./language.ts";
import { LANGUAGES } from "./registry.ts";
import type { TestIdentity } from "./results/test_identity.ts";

function namings(): TestNaming[] {
  return LANGUAGES.flatMap(({ testNaming }) => testNaming ?? []);
}

/** The files that a test's group may stand for, the likeliest first. */
export function filesOfGroup(group: string): string[] {
  return [group, ...namings().flatMap((naming) => naming.filesOf(group))];
}

/** A test's name, apart from the parameters of one of its cases. */
export function splitCase(name: string): { test: string; parameters?: string } {
  return namings().map((naming) => naming.splitCase(name)).find(Boolean) ?? { test: name };
}

/** A test's name as a person would write it. */
export function nameInWords(name: string): string {
  const words = namings().map((naming) => naming.inWords(name)).find(Boolean) ?? name;
  return words.replace(/\s+/g, " ").trim();
}

/** Which of these files a test lies in, if its runner says. */
export function fileOfTest(
  { file, group }: TestIdentity,
  paths: ReadonlySet<string>,
): string | undefined {
  return [file, ...filesOfGroup(group)].find((path) => path && paths.has(path));
}
