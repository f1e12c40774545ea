import { dirname } from "@std/path";
import type { Tree } from "../../system/git/tree.ts";
import { globMatcher } from "../../system/globs.ts";
import { tempRoot, which } from "../../system/places.ts";
import { runTool } from "../../system/shell.ts";
import { shellWord } from "../../system/text.ts";
import { configGlobs } from "../config_files.ts";
import type { TestedChange, Trees } from "../language.ts";
import { changeIn, fromTop, projectsAround, TOP } from "../project_folder.ts";
import { withReporter } from "../runner.ts";
import type { SetupSpec, Toolchain } from "../toolchain.ts";
import { CONFIG_FILES } from "./config_files.ts";
import { type Installer, installerFor } from "./installers.ts";
import {
  type Distribution,
  distributionOf,
  missingVersionFile,
  needsInstaller,
  needsOf,
  NO_VERSION,
  PROJECT_FILES,
  readPyproject,
} from "./project.ts";
import { pytest } from "./pytest.ts";
import { INSTALL_FILES } from "./setup.ts";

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
): Promise<Pick<Toolchain, "setup" | "fallback">> {
  const versionFile = await versionFileOf(base);
  const locks = installer.name === "pip" ? [] : [`${installer.name}.lock`];
  const venv = { steps: installer.steps, makes: ".venv" };
  const installed = setupOf([venv, ...versionFile], [...INSTALL_FILES, ...locks]);
  pythonWithPytest ??= findPythonWithPytest();
  const python = await pythonWithPytest;
  if (!python) return { setup: installed };

  const pyproject = await readPyproject(base);
  const distribution = distributionOf(pyproject);
  const metadata = distribution ? [metadataOf(distribution)] : [];
  // It reads no file, so an edit to one changes no dependency.
  const plain = setupOf([...borrowed(python), ...metadata, ...versionFile], []);
  const isPlain = needs.length === 0 && locks.length === 0 && !needsInstaller(base, pyproject);
  return isPlain ? { setup: plain } : { setup: installed, fallback: { setup: plain } };
}

async function toolchainOf({ base, result }: Trees): Promise<Toolchain> {
  const needs = (await needsOf(result)).filter((need) => need !== "pytest");
  const installer = await installerFor({ base, result });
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
