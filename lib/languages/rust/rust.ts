import type { Language, PlantedTest, Planting } from "../language.ts";
import { testVerbOf } from "../runner.ts";
import { cargo } from "./cargo.ts";
import { CONFIG_FILES, detect, INSTALL_FILES } from "./detect.ts";
import { grammar } from "./grammar.ts";
import { splitInlineTests } from "./inline_tests.ts";
import { parseCargoOutput } from "./report.ts";
import { cargoTest, selectFiles, selectTests, testNaming } from "./runner.ts";

/** A crate can replace these macros with its own. */
const FALSE_CLAIMS = ["assert!(false)", "assert_eq!(1, 2)", "assert_ne!(1, 1)"];

function failingTest({ name, message }: PlantedTest): string {
  const claims = FALSE_CLAIMS.map((claim) =>
    `    if ::std::panic::catch_unwind(|| { ${claim}; }).is_ok() { return; }`
  );
  return [
    "#[test]",
    "#[allow(warnings)]",
    `fn ${name}() {`,
    ...claims,
    `    ::std::panic::panic_any("${message}");`,
    "}",
  ].join("\n");
}

const planting: Planting = { declaresTests: /#\[(\w+::)?test\b/, failingTest };

export const rust: Language = {
  name: "Rust",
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
  reportFormats: { cargo: { parse: parseCargoOutput, isPrinted: true } },
  testCalls: [testVerbOf("cargo"), /cargo( \+\S+)? (t|nextest (run|r))/],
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

  program: { name: "rustc", printsRoot: ["--print", "sysroot"], printsVersion: ["--version"] },
  certificateVariables: ["CARGO_HTTP_CAINFO"],
  packageManagers: [cargo],
};
