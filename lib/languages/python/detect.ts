import { dirname } from "@std/path";
import type { Tree } from "../../system/git/tree.ts";
import { globMatcher } from "../../system/globs.ts";
import { tempRoot, which } from "../../system/places.ts";
import { runTool } from "../../system/shell.ts";
import { shellWord } from "../../system/text.ts";
import { configGlobs, valueAt } from "../config_files.ts";
import type { TestedChange } from "../language.ts";
import { askTool } from "../package_manager.ts";
import { changeIn, fromTop, projectsAround, TOP } from "../project_folder.ts";
import { withReporter } from "../runner.ts";
import type { Setups, SetupSpec, Toolchain } from "../toolchain.ts";
import { CONFIG_FILES } from "./config_files.ts";
import {
  addedNeeds,
  type Distribution,
  distributionOf,
  forTests,
  keysAt,
  missingVersionFile,
  needsInstaller,
  needsOf,
  NO_VERSION,
  PROJECT_FILES,
  readPyproject,
} from "./project.ts";
import { pytest } from "./pytest.ts";
import { INSTALL_FILES } from "./setup.ts";

// Each installer fills .venv, and installs the project so that it is imported from the work copy.

interface Installer {
  name: "pip" | "uv" | "poetry";
  steps: string[];
  /** The same with no package from after the change, where no lock file pins them. */
  datedSteps?: string[];
}

const PRETEND_VERSION =
  `export SETUPTOOLS_SCM_PRETEND_VERSION=${NO_VERSION} PDM_BUILD_SCM_VERSION=${NO_VERSION}`;

function flagged(flag: string, names: readonly string[]): string[] {
  return forTests(names).map((name) => `${flag} ${shellWord(name)}`);
}

function pipSteps(
  pyproject: unknown,
  { isPackage, needs, added }: { isPackage: boolean; needs: string[]; added: string[] },
): string[] {
  const extras = forTests(keysAt(pyproject, "project", "optional-dependencies"));
  const own = shellWord(extras.length > 0 ? `.[${extras.join(",")}]` : ".");
  const packages = [...isPackage ? ["--use-pep517", "-e", own] : [], "pytest", ...needs];
  // An upgrade would clash with the base's version in one install.
  return [packages, added].filter(({ length }) => length > 0)
    .map((words) => `.venv/bin/pip install --retries 1 ${words.join(" ")}`);
}

/** An older pip ignores the date, so a newer one is fetched if it can be. */
function pipAsOf(date: Date): string[] {
  return [
    "(.venv/bin/pip install --quiet --retries 0 'pip>=26' 2>/dev/null || true)",
    `export PIP_UPLOADED_PRIOR_TO=${date.toISOString().replace(".000Z", "+00:00")}`,
  ];
}

export function unpinned(command: string): string {
  return command.replace(/ && export PIP_UPLOADED_PRIOR_TO=\S+/, "");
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
async function installerFor({ base, result, date }: TestedChange): Promise<Installer> {
  const pyproject = await readPyproject(base);
  const locks = (name: string): boolean =>
    base.paths.includes(`${name}.lock`) && which(name) !== null;
  // The change may need packages that the base did not.
  const added = await addedNeeds(base, result);
  if (locks("uv")) return { name: "uv", steps: [PRETEND_VERSION, ...uvSteps(pyproject, added)] };
  if (locks("poetry")) return { name: "poetry", steps: poetrySteps(pyproject, added) };
  const isBuilt = distributionOf(pyproject) && valueAt(pyproject, "build-system");
  const isPackage = Boolean(isBuilt) || base.paths.includes("setup.py");
  const needs = (await needsOf(base)).filter((need) => need !== "pytest");
  const first = [...isPackage ? [PRETEND_VERSION] : [], "python3 -m venv .venv"];
  const installs = pipSteps(pyproject, { isPackage, needs, added });
  return {
    name: "pip",
    steps: [...first, ...installs],
    datedSteps: date && [...first, ...pipAsOf(date), ...installs],
  };
}

const TEST_COMMAND = "python3 -m pytest";
const SIGNS_OF_PYTHON = [...PROJECT_FILES, "**/test_*.py", "**/*_test.py"];
/** On PYTHONPATH, so that `importlib.metadata` knows a project that no installer installed. */
const METADATA = ".metadata";

/** Some steps of a set-up, and what they leave. */
interface Part {
  steps: string[];
  makes: string;
}

async function findPythonWithPytest(): Promise<string | undefined> {
  for (const python of ["python3", "/usr/bin/python3"].filter(which)) {
    // -s leaves out the user's own packages, which a run's fresh home does not have.
    const { code } = await runTool([python, "-s", "-c", "import pytest"], { cwd: tempRoot() });
    if (code === 0) return python;
  }
  return undefined;
}

/** An interpreter on this machine that can import pytest. */
let pythonWithPytest: Promise<string | undefined> | undefined;

/** An empty environment makes another interpreter the work copy's `python3`. */
function borrowed(python: string): Part[] {
  const steps = [`${python} -m venv --without-pip --system-site-packages .venv`];
  return python === "python3" ? [] : [{ steps, makes: ".venv" }];
}

function metadataOf({ name, version }: Distribution): Part {
  const folder = `${METADATA}/${name.replace(/\W+/g, "_")}.dist-info`;
  const lines = ["Metadata-Version: 2.1", `Name: ${name}`, `Version: ${version}`];
  const write = `printf '%s\\n' ${lines.map((line) => shellWord(line)).join(" ")}`;
  return { steps: [`mkdir -p ${folder}`, `${write} > ${folder}/METADATA`], makes: METADATA };
}

async function versionFileOf(tree: Tree): Promise<Part[]> {
  const path = await missingVersionFile(tree);
  if (!path) return [];
  const write = `echo '__version__ = version = "${NO_VERSION}"' > ${path}`;
  return [{ steps: [`mkdir -p ${dirname(path)}`, write], makes: path }];
}

function setupOf(parts: readonly Part[], files: string[]): SetupSpec | undefined {
  if (parts.length === 0) return undefined;
  const command = parts.flatMap(({ steps }) => steps).join(" && ");
  return { command, files, folders: parts.map(({ makes }) => makes) };
}

/** Uses the project's installer, unless this machine's pytest is all that is needed. */
async function chooseSetup(
  base: Tree,
  { installer, needs }: { installer: Installer; needs: readonly string[] },
): Promise<Setups> {
  const versionFile = await versionFileOf(base);
  const locks = installer.name === "pip" ? [] : [`${installer.name}.lock`];
  const installing = (steps: string[]): SetupSpec | undefined =>
    setupOf([{ steps, makes: ".venv" }, ...versionFile], [...INSTALL_FILES, ...locks]);
  const { steps, datedSteps } = installer;
  const setup = installing(datedSteps ?? steps);
  const fallbacks = datedSteps
    ? [{ setup: installing(steps), instead: "has today's packages" }]
    : [];
  pythonWithPytest ??= findPythonWithPytest();
  const python = await pythonWithPytest;
  if (!python) return { setup, fallbacks };

  const pyproject = await readPyproject(base);
  const distribution = distributionOf(pyproject);
  const metadata = distribution ? [metadataOf(distribution)] : [];
  // It reads no file, so an edit to one changes no dependency.
  const plain = setupOf([...borrowed(python), ...metadata, ...versionFile], []);
  const isPlain = needs.length === 0 && (await needsOf(base)).every((need) => need === "pytest") &&
    locks.length === 0 && !needsInstaller(base, pyproject);
  if (isPlain) return { setup: plain };
  const ofMachine = { setup: plain, instead: "uses this machine's packages" };
  return { setup, fallbacks: [...fallbacks, ofMachine] };
}

/** uv installs with a Python of the system, since a run cannot see those in the user's home. */
async function unmetPython(tree: Tree): Promise<string[]> {
  const wanted = (await tree.read(".python-version")).trim().split("\n")[0] ||
    valueAt(await readPyproject(tree), "project", "requires-python");
  if (typeof wanted !== "string") return [];
  const find = ["uv", "python", "find", "--python-preference=only-system", "--", wanted];
  if (await askTool(find)) return [];
  return [
    `the project needs Python ${wanted}, and none is on PATH. One that only uv has cannot be seen ` +
    "in a sandbox. Install it for the system, or give an image that has it.",
  ];
}

async function toolchainOf(change: TestedChange): Promise<Toolchain> {
  const { base, result } = change;
  const needs = (await needsOf(result)).filter((need) => need !== "pytest");
  const installer = await installerFor(change);
  const usesMypy = needs.some((need) => /^'?mypy\b/.test(need));
  const hasSrc = base.paths.some((path) => /^src\/.*\.py$/.test(path));
  const importPath = [hasSrc ? "$WORK/src" : "$WORK"];
  if (distributionOf(await readPyproject(base))) importPath.push(`$WORK/${METADATA}`);
  return {
    name: "pytest",
    env: { PYTHONPATH: importPath.join(":"), PYTHONDONTWRITEBYTECODE: "1" },
    ...await chooseSetup(base, { installer, needs }),
    test: withReporter(TEST_COMMAND, [pytest]) ?? undefined,
    testCommand: TEST_COMMAND,
    typecheck: usesMypy ? `python3 -m mypy ${hasSrc ? "src" : "."}` : undefined,
    doubts: installer.name === "uv" ? await unmetPython(base) : [],
    allow: ["python3", "python", "pytest", ...installer.name === "pip" ? [] : [installer.name]],
    protect: configGlobs(CONFIG_FILES),
  };
}

/** For the project around the tests, or the uv workspace that it is a member of. */
export async function detect(change: TestedChange): Promise<Toolchain | null> {
  const [workspace] = projectsAround(change, ["uv.lock"]);
  const [nearest = TOP] = projectsAround(change, ["pyproject.toml", "setup.py"]);
  const folder = workspace && which("uv") ? workspace : nearest;
  const inside = changeIn(folder, change);
  if (!inside.result.paths.some(globMatcher(SIGNS_OF_PYTHON))) return null;
  return fromTop(folder, await toolchainOf(inside));
}
