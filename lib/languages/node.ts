import { type KeyPath, type Language, valueAt } from "./language.ts";
import { INSTALL_FILES, setupAfter } from "./node_setup.ts";

/** The keys of package.json in which test tools keep their settings. */
const RUNNER_KEYS = ["jest", "mocha", "ava", "tap", "c8", "nyc", "babel"];

/** They make the product, so they are the worker's even when a test script calls them. */
const BUILD_SCRIPT = /^(pre|post)?(build|compile)/;

/** `test`, the scripts that a command names, those that they call in turn, and the hooks of each. */
function scriptsRunBy(command: string, scripts: Record<string, unknown>): Set<string> {
  const wordsOf = (line: unknown): string[] => String(line).split(/[^\w:.-]+/);
  const isScript = (word: string): boolean =>
    Object.hasOwn(scripts, word) && !BUILD_SCRIPT.test(word);
  const withHooks = (name: string): string[] => [name, `pre${name}`, `post${name}`];
  const tests = Object.keys(scripts).filter((name) => name.startsWith("test"));
  const found = new Set(
    ["test", ...tests, ...wordsOf(command).filter(isScript)].flatMap(withHooks),
  );
  for (const name of found) {
    for (const called of wordsOf(scripts[name] ?? "").filter(isScript).flatMap(withHooks)) {
      found.add(called);
    }
  }
  return found;
}

function steersInManifest(
  [key, name]: KeyPath,
  context: { original: unknown; command: string },
): boolean {
  if (key !== "scripts") return RUNNER_KEYS.includes(key);
  return scriptsRunBy(context.command, Object(valueAt(context.original, "scripts"))).has(name);
}

/** Compiler options that say how strict the check is. The others say how modules are found and built. */
const STRICTNESS =
  /^(strict|no[A-Z]|skip|suppress|allowUn|always|exact|useUnknown|checkJs|listFiles)/;

export const NODE: Language = {
  manifest: "package.json",
  code: /\.([cm]?[jt]sx?|vue|svelte)$/,
  declaresTests: new RegExp(
    [
      /^\s*(await )?(t\.|tap\.|Deno\.)?(describe|suite|it|test)(\.\w+)*\s*\(\s*["'`[]/,
      /["'](node:test|vitest|@jest\/globals|ava|tape?|uvu)["']/,
      /^(assert|expect)[.(]/,
    ].map(({ source }) => source).join("|"),
    "m",
  ),
  folderModules: ["index"],
  runnerFiles: [
    "**/{.npmrc,.yarnrc,.yarnrc.yml}",
    "**/{.babelrc,.mocharc}*",
    "**/test/mocha.opts",
    "**/{vitest,vite,jest,ava,babel}.config.*",
    "**/{vitest,jest}.setup.*",
    "**/vitest.{workspace,projects}.*",
  ],
  sharedFiles: [
    {
      globs: ["**/package.json"],
      format: "json",
      steers: steersInManifest,
      findsModules: ([key]) => key === "imports",
      growing: [["workspaces"], ["workspaces", "packages"]],
    },
    {
      globs: ["pnpm-workspace.yaml"],
      format: "yaml",
      steers: ([key]) =>
        ["scriptShell", "shellEmulator", "nodeOptions", "bail", "filter"].includes(key),
      growing: [["packages"]],
    },
    {
      globs: ["**/tsconfig*.json"],
      format: "json",
      steers: ([key, option], { original }) =>
        original !== undefined &&
        (key === "compilerOptions"
          ? STRICTNESS.test(option ?? "")
          : ["extends", "exclude"].includes(key)),
      findsModules: ([, option]) => ["paths", "types"].includes(option),
      growing: [["include"], ["files"], ["references"]],
    },
  ],
  installFiles: INSTALL_FILES,
  setupAfter,
};
