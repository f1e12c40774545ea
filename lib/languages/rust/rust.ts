import type { Language } from "../language.ts";
import { CONFIG_FILES, detect, INSTALL_FILES } from "./detect.ts";
import { grammar } from "./grammar.ts";
import { splitInlineTests } from "./inline_tests.ts";
import { planting } from "./planting.ts";
import { cargoTest, selectFiles, selectTests, testNaming } from "./runner.ts";

export const rust: Language = {
  detects: ["cargo"],
  detect,
  grammar,

  extension: /\.rs$/,
  folderModules: ["mod"],
  testFiles: ["**/{test,tests,*_tests}.rs"],
  declaresTests: planting.declaresTests,
  splitInlineTests,
  ...CONFIG_FILES,

  manifest: "Cargo.toml",
  installFiles: INSTALL_FILES,
  // The set-up fetches whatever Cargo.toml lists.
  setupAfter: () => Promise.resolve(undefined),

  runners: [cargoTest],
  selectFiles,
  selectTests,
  testNaming,
  planting,
  linters: [{
    name: "rustfmt",
    extension: /\.rs$/,
    configFiles: ["rustfmt.toml", ".rustfmt.toml"],
    configSections: { "Cargo.toml": /^\[(package|workspace)\]/m },
    command: "cargo fmt --all --check -- --files-with-diff",
  }],
};
