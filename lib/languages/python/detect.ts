import { dirname } from "@std/path";
import type { SetupSpec } from "../../bench/task_schema.ts";
import type { Tree } from "../../system/git_tree.ts";
import { globMatcher } from "../../system/globs.ts";
import { tempRoot, which } from "../../system/places.ts";
import { runTool } from "../../system/shell.ts";
import { configGlobs } from "../config_files.ts";
import type { Trees } from "../language.ts";
import { withReporter } from "../runner.ts";
import type { Toolchain } from "../toolchain.ts";
import { CONFIG_FILES } from "./config_files.ts";
import { pytest } from "./pytest.ts";
import { INSTALL_FILES, needsOf, PROJECT_FILES } from "./setup.ts";

const TEST_COMMAND = "python3 -m pytest";
const SIGNS_OF_PYTHON = [...PROJECT_FILES, "**/test_*.py", "**/*_test.py"];

/** Build tools write this file from git's tags, and the package cannot be imported without it. */
async function missingVersionFile(tree: Tree): Promise<string | undefined> {
  const text = await tree.read("pyproject.toml");
  const path = /\b(?:version[-_]file|write_to)\s*=\s*["']([\w/-]+\.py)["']/.exec(text)?.[1];
  return path && !path.startsWith("/") && !tree.paths.includes(path) ? path : undefined;
}

/** An interpreter on this machine that can import pytest. */
async function pythonWithPytest(): Promise<string | undefined> {
  for (const python of ["python3", "/usr/bin/python3"].filter(which)) {
    // -s leaves out the user's own packages, which a run's fresh home does not have.
    const { code } = await runTool([python, "-s", "-c", "import pytest"], { cwd: tempRoot() });
    if (code === 0) return python;
  }
  return undefined;
}

/** Undefined if there is neither a virtual environment nor a version file to make. */
function setupOf(
  makeVenv: string | undefined,
  versionFile: string | undefined,
): SetupSpec | undefined {
  const steps = makeVenv ? [makeVenv] : [];
  const folders = makeVenv ? [".venv"] : [];
  if (versionFile) {
    steps.push(`mkdir -p ${dirname(versionFile)}`);
    steps.push(`echo '__version__ = version = "0.0.0"' > ${versionFile}`);
    folders.push(versionFile);
  }
  if (steps.length === 0) return undefined;
  return { command: steps.join(" && "), files: INSTALL_FILES, folders };
}

/** Installs with pip, unless this machine's pytest is all that is needed. */
async function chooseSetup(
  base: Tree,
  needs: readonly string[],
): Promise<Pick<Toolchain, "setup" | "fallback">> {
  const versionFile = await missingVersionFile(base);
  const packages = ["pytest", ...needs].join(" ");
  const install = `python3 -m venv .venv && .venv/bin/pip install --retries 1 ${packages}`;
  const withPip = setupOf(install, versionFile);
  const python = await pythonWithPytest();
  if (!python) return { setup: withPip };

  // An empty environment makes another interpreter the work copy's `python3`.
  const emptyVenv = `${python} -m venv --without-pip --system-site-packages .venv`;
  const withoutPip = setupOf(python === "python3" ? undefined : emptyVenv, versionFile);
  if (needs.length === 0) return { setup: withoutPip };
  return { setup: withPip, fallback: { setup: withoutPip } };
}

/** For a repo with Python's project files or tests. */
export async function detect({ base, result }: Trees): Promise<Toolchain | null> {
  if (!result.paths.some(globMatcher(SIGNS_OF_PYTHON))) return null;
  // The change may need packages that the base did not.
  const needs = (await needsOf(result)).filter((need) => need !== "pytest");
  const usesMypy = needs.some((need) => /^'?mypy\b/.test(need));
  const hasSrc = base.paths.some((path) => /^src\/.*\.py$/.test(path));
  return {
    name: "pytest",
    env: { PYTHONPATH: hasSrc ? "$WORK/src" : "$WORK", PYTHONDONTWRITEBYTECODE: "1" },
    ...await chooseSetup(base, needs),
    test: withReporter(TEST_COMMAND, [pytest]) ?? undefined,
    testCommand: TEST_COMMAND,
    typecheck: usesMypy ? `python3 -m mypy ${hasSrc ? "src" : "."}` : undefined,
    allow: ["python3", "python", "pytest"],
    protect: configGlobs(CONFIG_FILES),
  };
}
