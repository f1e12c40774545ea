import { configGlobs } from "../config_files.ts";
import type { Trees } from "../language.ts";
import { type Runner, withReporter } from "../runner.ts";
import type { TestRun, Toolchain } from "../toolchain.ts";
import { CONFIG_FILES } from "./config_files.ts";
import { type Manifest, nodeSetup, packageManager, packagesOf, readManifest } from "./setup.ts";

/** These find the tests themselves, so they can be called even if no script names them. */
const SELF_STARTING = ["vitest", "jest", "mocha", "ava"];

const SCRIPT_CALL = /^(?:npm run|(?:pnpm|yarn)(?: run)?) ([\w:-]+)$/;
const BUILD_STEP = /^(npm|pnpm|yarn) .*\b(build|compile)\b/;
/** Scripts may call each other in a circle. */
const MAX_DEPTH = 5;

/** The commands of a script, with the scripts that it calls written out, except for builds. */
function stepsOf(scripts: Record<string, string>, name: string, depth = 0): string[] {
  const steps = [scripts[`pre${name}`], scripts[name]]
    .flatMap((script) => script?.split("&&") ?? [])
    .map((step) => step.trim());
  return steps.flatMap((step) => {
    const called = SCRIPT_CALL.exec(step)?.[1];
    if (!called || !scripts[called] || /^(build|compile)/.test(called)) return [step];
    return depth < MAX_DEPTH ? stepsOf(scripts, called, depth + 1) : [step];
  });
}

/** A step without its launcher and its coverage tool, and with the path of its runner. */
function directCall(step: string): string {
  return step
    .replace(/^(cross-env|npx) /, "")
    .replace(/\b(nyc|c8)( --?\S+)* /, "")
    .replace(/^((?:\w+=\S+ +)*)(?=(vitest|jest|_?mocha|ava|tape)\b)/, "$1node_modules/.bin/");
}

/** Calls the runner directly: a script would bring its linter along, and cannot take a reporter. */
function reportingRun(manifest: Manifest, runners: readonly Runner[]): TestRun | undefined {
  // vitest reports a step that only checks types as tests, but it runs none.
  const steps = stepsOf(manifest.scripts ?? {}, "test")
    .filter((step) => !step.includes("--typecheck.only"));
  const installed = SELF_STARTING.filter((runner) => packagesOf(manifest).includes(runner));
  for (const [index, step] of [...steps, ...installed].entries()) {
    const run = withReporter(directCall(step), runners);
    if (!run) continue;
    const builds = steps.slice(0, index).filter((earlier) => BUILD_STEP.test(earlier));
    return { ...run, command: [...builds, run.command].join(" && ") };
  }
  return undefined;
}

/** The test runners and the type checker that the project installs. */
function programsOf(manifest: Manifest): string[] {
  const packages = packagesOf(manifest);
  const runners = [...SELF_STARTING, "tape"].filter((runner) => packages.includes(runner));
  return packages.includes("typescript") ? [...runners, "tsc"] : runners;
}

/** The script that `npm init` writes does not count. */
function hasTestScript({ scripts }: Manifest): boolean {
  return Boolean(scripts?.test) && !scripts?.test.includes("no test specified");
}

/** For a repo with a package.json at its top. */
export async function detect(
  { base }: Trees,
  runners: readonly Runner[],
): Promise<Toolchain | null> {
  const manifest = await readManifest(base);
  if (!manifest) return null;
  const { install, ...manager } = await packageManager(base, manifest);
  const programs = programsOf(manifest);
  const reporting = reportingRun(manifest, runners);
  const runner = programs.find((program) => reporting?.command.includes(`.bin/${program}`));
  const script: TestRun | undefined = hasTestScript(manifest)
    ? { command: `${manager.name} test`, format: "exit" }
    : undefined;
  const checksTypes = programs.includes("tsc") && base.paths.includes("tsconfig.json");
  return {
    ...manager,
    setup: nodeSetup(base, manifest, install),
    test: reporting ?? script,
    testCommand: script?.command ?? (runner && `npx ${runner}`),
    typecheck: checksTypes ? "node_modules/.bin/tsc --noEmit" : undefined,
    allow: ["node", "npm", manager.name, ...programs.map((program) => `npx ${program}`)],
    protect: configGlobs(CONFIG_FILES),
  };
}
