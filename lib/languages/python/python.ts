import type { Language } from "../language.ts";
import { CONFIG_FILES } from "./config_files.ts";
import { detect } from "./detect.ts";
import { grammar } from "./grammar.ts";
import { LINTERS } from "./linters.ts";
import { pip } from "./pip.ts";
import { planting } from "./planting.ts";
import { pytest, selectTests, testNaming } from "./pytest.ts";
import { INSTALL_FILES, setupAfter } from "./setup.ts";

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

  runners: [pytest],
  testCalls: [/pytest|unittest/],
  launchers: [/(uv|poetry) run/, /python[\d.]* -m/],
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
