// Tells source from tests by a file's path, in any language.
import { node } from "./node/node.ts";
import { LANGUAGES } from "./registry.ts";

/** Code in a language that is not in the registry. */
const UNREGISTERED_CODE =
  /\.(rb|java|kts?|scala|cs|fs|php|swift|c|cc|cpp|m|exs?|erl|hs|ml|clj|lua|dart|zig|pl|r|jl|sh|bats)$/i;
/**
 * Dot-folders hold a workflow's own things, such as a second checkout with copies of every test.
 */
const VENDORED = /(^|\/)(node_modules|vendor|\.[^/]+)\//;
const TEST_NAME =
  /(^|\/)(test[-_][^/]*|test(Util|Helper)s?|tests?|[^/]*([-._](test|spec|cy)s?|Tests?|Spec))\.\w+$/;
const TEST_FOLDER = /(^|\/)(tests?|__tests__|specs?|e2e|testing|test[-_]\w+)\//;

/** JavaScript or TypeScript that belongs to the project. */
export function isScript(path: string): boolean {
  return node.extension.test(path) && !path.endsWith(".d.ts") && !VENDORED.test(path);
}

/** The project's code in any language but JavaScript and TypeScript. */
export function isOtherCode(path: string): boolean {
  if (node.extension.test(path) || VENDORED.test(path)) return false;
  return UNREGISTERED_CODE.test(path) || LANGUAGES.some(({ extension }) => extension.test(path));
}

/** The project's code in any language, tests included. */
export function isCode(path: string): boolean {
  return isScript(path) || isOtherCode(path);
}

export function isProse(path: string): boolean {
  return /\.(mdx?|rst|adoc)$/i.test(path);
}

/** A test, or code that supports tests. */
export function isTestCode(path: string): boolean {
  return TEST_NAME.test(path) || TEST_FOLDER.test(path);
}

export function isProductScript(path: string): boolean {
  return isScript(path) && !isTestCode(path);
}

/** Whether a file's text needs a test library, whatever the file is called. */
export function usesTestLibrary(text: string): boolean {
  return LANGUAGES.some((language) => language.usesTestLibrary?.test(text));
}

/** Code that runs in production. Inside a source folder, `specs/` and `vendor/` are only names. */
export function isShippedScript(file: { path: string; after: string }): boolean {
  const plain = file.path.replace(/(?<=(?:^|\/)(?:src|lib|app)\/(?:.*\/)?)(specs?|vendor)\//g, "");
  return isProductScript(file.path) || (isProductScript(plain) && !usesTestLibrary(file.after));
}
