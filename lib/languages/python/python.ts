import type { Language } from "../language.ts";
import type { Linter } from "../linter.ts";
import { CONFIG_FILES } from "./config_files.ts";
import { detect, unpinned } from "./detect.ts";
import { grammar } from "./grammar.ts";
import { pip } from "./pip.ts";
import { PLAIN_ARGV, planting, pytest, selectTests, testNaming } from "./pytest.ts";
import { INSTALL_FILES, setupAfter } from "./setup.ts";

const PYTHON = /\.pyi?$/;

const LINTERS: Linter[] = [{
  name: "ruff",
  extension: PYTHON,
  configFiles: ["ruff.toml", ".ruff.toml"],
  configSections: { "pyproject.toml": /^\[tool\.ruff/m },
  command: 'ruff check --no-fix --force-exclude --output-format concise "$@"',
}, {
  name: "ruff format",
  extension: PYTHON,
  configFiles: [],
  configSections: {
    "pyproject.toml": /^\[tool\.ruff\.format/m,
    "ruff.toml": /^\[format\]/m,
    ".pre-commit-config.yaml": /id: ruff-format/,
  },
  command: 'ruff format --check --force-exclude "$@"',
}, {
  name: "flake8",
  extension: PYTHON,
  configFiles: [".flake8"],
  configSections: { "setup.cfg": /^\[flake8\]/m, "tox.ini": /^\[flake8\]/m },
  command: 'flake8 "$@"',
}, {
  name: "black",
  extension: PYTHON,
  configFiles: [],
  configSections: { "pyproject.toml": /^\[tool\.black\]/m, ".pre-commit-config.yaml": /id: black/ },
  command: 'black --check "$@"',
}];

const RUN_OPTION = String.raw`(-p|--(with|python|extra|group|package|project|directory)) \S+|-\S+`;

export const python: Language = {
  name: "Python",
  detects: ["pytest"],
  detect,
  grammar,

  extension: /\.py$/,
  relatedExtension: /\.pyi$/,
  folderModules: ["__init__"],
  lineComment: "#",
  testFiles: ["**/conftest.py"],
  declaresTests: /^\s*(async )?def test|^(import|from) (pytest|unittest)\b|^assert /m,
  usesTestLibrary: /^(import|from) (pytest|unittest)\b/m,
  ...CONFIG_FILES,

  manifest: "pyproject.toml",
  installFiles: INSTALL_FILES,
  setupAfter,
  unpinned,

  runners: [pytest],
  testCalls: [/pytest|unittest|tox|nox|hatch test/],
  launchers: [
    RegExp(`(uvx|(uv|poetry|pdm|pipenv|hatch) run)( (${RUN_OPTION}))*`),
    /python[\d.]* -m/,
  ],
  checkFiles: { PYTEST_PLAIN_ARGV: { name: "plain_argv.py", text: PLAIN_ARGV } },
  // It decides the order of a set.
  seedVariables: ["PYTHONHASHSEED"],
  selectTests,
  testNaming,
  planting,
  linters: LINTERS,

  program: {
    name: "python3",
    printsRoot: ["-I", "-c", "import sys; print(sys.prefix)"],
    printsVersion: ["--version"],
  },
  variables: ["PYENV_*"],
  certificateVariables: ["PIP_CERT"],
  packageManagers: [pip],
};
