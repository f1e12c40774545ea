import { type ConfigFiles, type KeyPath, valueAt } from "../config_files.ts";

/** The keys of package.json in which test tools keep their settings. */
const RUNNER_KEYS = ["jest", "mocha", "ava", "tap", "c8", "nyc", "babel"];

/** They make the product, so they are the worker's even when a test script calls them. */
const BUILD_SCRIPT = /^(pre|post)?(build|compile)/;

/**
 * `test`, the scripts that a command names, those that they call in turn, and the hooks of each.
 */
function scriptsRunBy(command: string, scripts: Record<string, unknown>): Set<string> {
  const wordsOf = (line: unknown): string[] => String(line).split(/[^\w:.-]+/);
  const isScript = (word: string): boolean =>
    Object.hasOwn(scripts, word) && !BUILD_SCRIPT.test(word);
  const withHooks = (name: string): string[] => [name, `pre${name}`, `post${name}`];
  const tests = Object.keys(scripts).filter((name) => name.startsWith("test"));
  const named = wordsOf(command).filter(isScript);
  const found = new Set(["test", ...tests, ...named].flatMap(withHooks));
  // The loop also visits the scripts that it adds.
  for (const name of found) {
    const called = wordsOf(scripts[name] ?? "").filter(isScript);
    for (const script of called.flatMap(withHooks)) found.add(script);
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

/**
 * Compiler options that say how strict the check is.
 * The others say how modules are found and built.
 */
const STRICTNESS =
  /^(strict|no[A-Z]|skip|suppress|allowUn|always|exact|useUnknown|checkJs|listFiles)/;

function steersInTsconfig([key, option]: KeyPath, { original }: { original: unknown }): boolean {
  // A config that the worker added is the worker's own.
  if (original === undefined) return false;
  if (key === "compilerOptions") return STRICTNESS.test(option ?? "");
  return ["extends", "exclude"].includes(key);
}

function steersInDenoConfig(key: KeyPath, context: { original: unknown }): boolean {
  return key[0] === "test" || steersInTsconfig(key, context);
}

export const CONFIG_FILES: ConfigFiles = {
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
      globs: ["**/pnpm-workspace.yaml"],
      format: "yaml",
      steers: ([key]) =>
        ["scriptShell", "shellEmulator", "nodeOptions", "bail", "filter"].includes(key),
      growing: [["packages"]],
    },
    {
      globs: ["**/bunfig.toml"],
      format: "toml",
      steers: ([key]) => ["test", "preload", "run"].includes(key),
    },
    {
      globs: ["**/deno.{json,jsonc}"],
      format: "json",
      steers: steersInDenoConfig,
      findsModules: ([key]) => key === "imports",
      growing: [["workspace"]],
    },
    {
      globs: ["**/tsconfig*.json"],
      format: "json",
      steers: steersInTsconfig,
      findsModules: ([, option]) => ["paths", "types"].includes(option),
      growing: [["include"], ["files"], ["references"]],
    },
  ],
};
