import type { TestNaming } from "../language.ts";
import type { Runner } from "../runner.ts";

export const pytest: Runner = {
  start: /^((\S*\/)?python[\d.]* -m |\S*\/)?pytest(?= |$)/,
  // Before the change, one file may fail to import. The other files must still report.
  flags: '--continue-on-collection-errors --maxfail=0 --junitxml="$REPORT"',
  format: "junit",
};

export function selectTests(call: string, titles: readonly string[]): string | null {
  const functions = titles.flatMap((title) => /^\w+/.exec(title) ?? []);
  return /\bpytest\b/.test(call) ? `${call} -k '${functions.join(" or ")}'` : null;
}

export const testNaming: TestNaming = {
  /** A group is a module's dotted path, which classes may follow. */
  filesOf(group) {
    const parts = group.split(".");
    return parts.map((_, cut) => `${parts.slice(0, parts.length - cut).join("/")}.py`);
  },
  splitCase(name) {
    const [, test, parameters] = /^(\w+)\[(.*)\]$/s.exec(name) ?? [];
    return test ? { test, parameters } : undefined;
  },
  inWords(name) {
    return /^test_(\w+)$/.exec(name)?.[1].replaceAll("_", " ");
  },
};
