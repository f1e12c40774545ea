import { dirname } from "@std/path";
import { configGlobs } from "../../languages/languages.ts";
import { PYTHON } from "../../languages/python.ts";
import { INSTALL_FILES, needsOf, PROJECT_FILES } from "../../languages/python_setup.ts";
import type { Tree } from "../../system/git_tree.ts";
import { globMatcher } from "../../system/globs.ts";
import { tempRoot, which } from "../../system/places.ts";
import { runTool } from "../../system/shell.ts";
import { withReporter } from "./reporters.ts";
import type { Toolchain } from "./toolchain.ts";

/** Build tools write this file from git's tags, and the package cannot be imported without it. */
async function versionFile(tree: Tree): Promise<string | undefined> {
  const text = await tree.read("pyproject.toml");
  const path = /\b(?:version[-_]file|write_to)\s*=\s*["']([\w/-]+\.py)["']/.exec(text)?.[1];
  return path && !path.startsWith("/") && !tree.paths.includes(path) ? path : undefined;
}

async function pythonWithPytest(): Promise<string | undefined> {
  for (const python of ["python3", "/usr/bin/python3"].filter(which)) {
    // -s leaves out the user's own packages, which a run's fresh home does not have.
    if ((await runTool([python, "-s", "-c", "import pytest"], { cwd: tempRoot() })).code === 0) {
      return python;
    }
  }
  return undefined;
}

/** For a repo with Python's project files or tests. `later` is the commit's own tree, which may need more packages. */
export async function detectPython(tree: Tree, later: Tree): Promise<Toolchain | null> {
  const isMark = globMatcher([...PROJECT_FILES, "**/test_*.py", "**/*_test.py"]);
  if (!later.paths.some(isMark)) return null;
  const needs = (await needsOf(later)).filter((need) => need !== "pytest");
  const [own, version] = [await pythonWithPytest(), await versionFile(tree)];
  const stamp = version &&
    `mkdir -p ${dirname(version)} && echo '__version__ = version = "0.0.0"' > ${version}`;
  const setupOf = (venv: string | undefined): Toolchain["setup"] =>
    venv || stamp
      ? {
        command: [venv, stamp].filter(Boolean).join(" && "),
        files: INSTALL_FILES,
        folders: [venv && ".venv", version].filter(Boolean) as string[],
      }
      : undefined;
  const install = `python3 -m venv .venv && .venv/bin/pip install --retries 1 ${
    ["pytest", ...needs].join(" ")
  }`;
  // Another Python than PATH's becomes the work copy's `python3` through an empty environment.
  const borrowed = setupOf(
    own === "python3" ? undefined : `${own} -m venv --without-pip --system-site-packages .venv`,
  );
  const installs = needs.length > 0 || !own;
  const usesMypy = needs.some((need) => /^'?mypy\b/.test(need));
  const hasSrc = tree.paths.some((path) => /^src\/.*\.py$/.test(path));
  return {
    name: "pytest",
    env: { PYTHONPATH: hasSrc ? "$WORK/src" : "$WORK", PYTHONDONTWRITEBYTECODE: "1" },
    setup: installs ? setupOf(install) : borrowed,
    fallback: installs && own ? { setup: borrowed } : undefined,
    test: withReporter("python3 -m pytest") ?? undefined,
    testCommand: "python3 -m pytest",
    typecheck: usesMypy ? `python3 -m mypy ${hasSrc ? "src" : "."}` : undefined,
    allow: ["python3", "python", "pytest"],
    protect: configGlobs(PYTHON),
  };
}
