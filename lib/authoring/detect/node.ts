import { configGlobs } from "../../languages/languages.ts";
import { NODE } from "../../languages/node.ts";
import {
  type Manifest,
  nodeSetup,
  packageManager,
  packagesOf,
  readManifest,
} from "../../languages/node_setup.ts";
import type { Tree } from "../../system/git_tree.ts";
import { withReporter } from "./reporters.ts";
import type { TestRun, Toolchain } from "./toolchain.ts";

/** The commands of a script, with the scripts that it calls written out. */
function stepsOf(scripts: Record<string, string>, name: string, depth = 0): string[] {
  const steps = [scripts[`pre${name}`], scripts[name]].flatMap((script) =>
    script?.split("&&") ?? []
  );
  return steps.map((step) => step.trim()).flatMap((step) => {
    const called = /^(?:npm run|(?:pnpm|yarn)(?: run)?) ([\w:-]+)$/.exec(step)?.[1];
    return called && scripts[called] && depth < 5 && !/^(build|compile)/.test(called)
      ? stepsOf(scripts, called, depth + 1)
      : [step];
  });
}

/** The runner is called directly: a script would bring its linter along, and cannot be given a reporter. */
function testRun(manifest: Manifest, packages: readonly string[]): TestRun | undefined {
  // vitest reports such a step as tests, but it runs none.
  const steps = stepsOf(manifest.scripts ?? {}, "test").filter((step) =>
    !step.includes("--typecheck.only")
  );
  const installed = ["vitest", "jest", "mocha", "ava"].filter((runner) =>
    packages.includes(runner)
  );
  for (const [index, step] of [...steps, ...installed].entries()) {
    const bare = step.replace(/^(cross-env|npx) /, "").replace(/\b(nyc|c8)( --?\S+)* /, "");
    const run = withReporter(
      bare.replace(/^((?:\w+=\S+ +)*)(?=(vitest|jest|_?mocha|ava|tape)\b)/, "$1node_modules/.bin/"),
    );
    if (!run) continue;
    const builds = steps.slice(0, index).filter((earlier) =>
      /^(npm|pnpm|yarn) .*\b(build|compile)\b/.test(earlier)
    );
    return { ...run, command: [...builds, run.command].join(" && ") };
  }
  return undefined;
}

/** For a repo with a package.json at its top. */
export async function detectNode(tree: Tree): Promise<Toolchain | null> {
  const manifest = await readManifest(tree);
  if (!manifest) return null;
  const { install, ...manager } = await packageManager(tree, manifest);
  const packages = packagesOf(manifest);
  const script = manifest.scripts?.test?.includes("no test specified")
    ? undefined
    : manifest.scripts?.test;
  const test = testRun(manifest, packages);
  const binaries = ["vitest", "jest", "mocha", "ava", "tape", "tsc"].filter((binary) =>
    packages.includes(binary === "tsc" ? "typescript" : binary)
  );
  const called = binaries.find((binary) => test?.command.includes(`.bin/${binary}`));
  return {
    ...manager,
    setup: nodeSetup(tree, manifest, install),
    test: test ?? (script ? { command: `${manager.name} test`, format: "exit" } : undefined),
    testCommand: script ? `${manager.name} test` : called && `npx ${called}`,
    typecheck: binaries.includes("tsc") && tree.paths.includes("tsconfig.json")
      ? "node_modules/.bin/tsc --noEmit"
      : undefined,
    allow: ["node", "npm", manager.name, ...binaries.map((binary) => `npx ${binary}`)],
    protect: configGlobs(NODE),
  };
}
