import type { ConfigFiles, KeyPath } from "../config_files.ts";

/** The tables and sections in which pytest and mypy keep their settings. */
const CHECKER = /^(tool:)?(pytest|mypy)\b/;

function findsModules(key: KeyPath): boolean {
  return ["pythonpath", "mypy_path"].includes(key[key.length - 1]);
}

function steers(key: KeyPath): boolean {
  // Even an empty pytest.ini keeps pytest from reading the other files.
  if (key.length === 0) return true;
  const table = key[0] === "tool" ? key[1] : key[0];
  return CHECKER.test(table ?? "") && !findsModules(key);
}

export const CONFIG_FILES: ConfigFiles = {
  runnerFiles: [
    "**/conftest.py",
    // Python would import these in place of the runner, or before it.
    "{,src/}{pytest,sitecustomize}.py",
    "{,src/}pytest/**",
  ],
  sharedFiles: [
    { globs: ["**/pyproject.toml", "**/{,.}pytest.toml"], format: "toml", steers, findsModules },
    {
      globs: ["**/{setup.cfg,tox.ini}", "**/{,.}{pytest,mypy}.ini"],
      format: "ini",
      steers,
      findsModules,
    },
  ],
};
