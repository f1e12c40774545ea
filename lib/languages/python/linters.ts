import type { Linter } from "../linter.ts";

const PYTHON = /\.pyi?$/;

export const LINTERS: Linter[] = [{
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
