import { dirname } from "@std/path";
import type { TestNaming } from "../language.ts";
import { inWork } from "../project_folder.ts";
import type { Runner } from "../runner.ts";

export const goTest: Runner = {
  start: /^(\S*\/)?go test(?= |$)/,
  // Without -count, a result may come from the cache.
  // Vet would check the standard library anew in every copy.
  flags: "-json -count=1 -vet=off",
  format: "go",
};

/** Go runs tests by package, which is a folder. */
export function selectFiles(call: string, paths: readonly string[]): string {
  const folders = paths.map((path) => dirname(path).replace(/(^|\/)testdata(\/.*)?$/, "") || ".");
  const packages = [...new Set(folders)].map(inWork).join(" ");
  return call.replace(/ \.\/\.\.\.(?= |$)/, () => ` ${packages}`);
}

export function selectTests(call: string, titles: readonly string[]): string | null {
  const pattern = titles.map((title) => title.replace(/\W/g, ".")).join("|");
  // A planted test's title lacks the prefix that Go demands.
  return /\bgo test\b/.test(call) ? `${call} -run '(${pattern})$'` : null;
}

export const testNaming: TestNaming = {
  /** A group is a package's import path. */
  filesOf: () => [],
  splitCase(name) {
    const [, test, parameters] = /^((?:Test|Fuzz)\w*)\/(.*)$/s.exec(name) ?? [];
    return test ? { test, parameters } : undefined;
  },
  inWords(name) {
    return /^Test(?![a-z])(\w+)$/.exec(name)?.[1]
      .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_/g, " ")
      .replace(/\b[A-Z](?=[a-z])/g, (letter) => letter.toLowerCase());
  },
};
