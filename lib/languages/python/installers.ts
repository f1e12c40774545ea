// Each installer fills .venv, and installs the project so that it is imported from the work copy.
import { which } from "../../system/places.ts";
import { shellWord } from "../../system/text.ts";
import { valueAt } from "../config_files.ts";
import type { Trees } from "../language.ts";
import {
  addedNeeds,
  distributionOf,
  forTests,
  keysAt,
  needsOf,
  NO_VERSION,
  readPyproject,
} from "./project.ts";

export interface Installer {
  name: "pip" | "uv" | "poetry";
  steps: string[];
}

const PRETEND_VERSION =
  `export SETUPTOOLS_SCM_PRETEND_VERSION=${NO_VERSION} PDM_BUILD_SCM_VERSION=${NO_VERSION}`;

function flagged(flag: string, names: readonly string[]): string[] {
  return forTests(names).map((name) => `${flag} ${shellWord(name)}`);
}

function pipSteps(
  pyproject: unknown,
  { isPackage, needs }: { isPackage: boolean; needs: string[] },
): string[] {
  const extras = forTests(keysAt(pyproject, "project", "optional-dependencies"));
  const own = shellWord(extras.length > 0 ? `.[${extras.join(",")}]` : ".");
  const packages = [...isPackage ? ["--use-pep517", "-e", own] : [], "pytest", ...needs];
  return ["python3 -m venv .venv", `.venv/bin/pip install --retries 1 ${packages.join(" ")}`];
}

function uvSteps(pyproject: unknown, added: readonly string[]): string[] {
  const selected = [
    ...flagged("--extra", keysAt(pyproject, "project", "optional-dependencies")),
    ...flagged("--group", keysAt(pyproject, "dependency-groups")),
  ];
  return [
    // A Python that uv keeps for itself lies in the user's home, which a run cannot see.
    "export UV_PYTHON_PREFERENCE=only-system UV_PROJECT_ENVIRONMENT=.venv",
    ["uv sync --all-packages", ...selected].join(" "),
    ["uv pip install --python .venv pytest", ...added].join(" "),
  ];
}

function poetrySteps(pyproject: unknown, added: readonly string[]): string[] {
  const selected = [
    ...flagged("--extras", keysAt(pyproject, "project", "optional-dependencies")),
    ...flagged("--with", keysAt(pyproject, "tool", "poetry", "group")),
  ];
  return [
    "python3 -m venv .venv",
    'export VIRTUAL_ENV="$PWD/.venv"',
    // A worker may add a dependency and leave the lock file as it was.
    "(poetry check --lock || poetry lock)",
    ["poetry install --no-interaction", ...selected].join(" "),
    [".venv/bin/pip install --retries 1 pytest", ...added].join(" "),
  ];
}

/** The one whose lock file the project has, if it is on this machine. Otherwise pip. */
export async function installerFor({ base, result }: Trees): Promise<Installer> {
  const pyproject = await readPyproject(base);
  const locks = (name: string): boolean =>
    base.paths.includes(`${name}.lock`) && which(name) !== null;
  // The change may need packages that the base did not.
  const added = await addedNeeds(base, result);
  if (locks("uv")) return { name: "uv", steps: [PRETEND_VERSION, ...uvSteps(pyproject, added)] };
  if (locks("poetry")) return { name: "poetry", steps: poetrySteps(pyproject, added) };
  const isBuilt = distributionOf(pyproject) && valueAt(pyproject, "build-system");
  const isPackage = Boolean(isBuilt) || base.paths.includes("setup.py");
  const needs = (await needsOf(result)).filter((need) => need !== "pytest");
  const steps = pipSteps(pyproject, { isPackage, needs });
  return { name: "pip", steps: isPackage ? [PRETEND_VERSION, ...steps] : steps };
}
