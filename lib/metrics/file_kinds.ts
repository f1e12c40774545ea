const SCRIPT = /\.[cm]?[jt]sx?$/;
const OTHER_CODE =
  /\.(py|go|rs|rb|java|kts?|scala|cs|fs|php|swift|c|cc|cpp|m|exs?|erl|hs|ml|clj|lua|dart|zig|pl|r|jl|sh|bats)$/i;
/** Dot-folders hold a workflow's own things, such as a second checkout with copies of every test. */
const VENDORED = /(^|\/)(node_modules|vendor|\.[^/]+)\//;
const TEST_NAME =
  /(^|\/)(test[-_][^/]*|test(Util|Helper)s?|tests?|[^/]*([-._](test|spec|cy)s?|Tests?|Spec))\.\w+$/;
const TEST_FOLDER = /(^|\/)(tests?|__tests__|specs?|e2e|testing|test[-_]\w+)\//;

/** JavaScript or TypeScript that belongs to the project. */
export function isScript(path: string): boolean {
  return SCRIPT.test(path) && !path.endsWith(".d.ts") && !VENDORED.test(path);
}

export function isOtherCode(path: string): boolean {
  return OTHER_CODE.test(path) && !VENDORED.test(path);
}

/** A test, or code that supports tests. */
export function isTestCode(path: string): boolean {
  return TEST_NAME.test(path) || TEST_FOLDER.test(path);
}

export function isProductScript(path: string): boolean {
  return isScript(path) && !isTestCode(path);
}

/** Whatever its name, it needs a test library. */
export function usesTestLibrary(text: string): boolean {
  return /["'](vitest|chai|supertest|@jest\/globals|@playwright\/test|node:test)["']|(?<![.\w])expect\(.*\)\.(to|not\.)/
    .test(text);
}

/** Code that runs in production. Inside a source folder, `specs/` and `vendor/` are only names. */
export function isShippedScript(file: { path: string; after: string }): boolean {
  const plain = file.path.replace(/(?<=(?:^|\/)(?:src|lib|app)\/(?:.*\/)?)(specs?|vendor)\//g, "");
  return isProductScript(file.path) || (isProductScript(plain) && !usesTestLibrary(file.after));
}
