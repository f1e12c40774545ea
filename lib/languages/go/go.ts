import type { Language } from "../language.ts";
import { CONFIG_FILES, detect, INSTALL_FILES } from "./detect.ts";
import { grammar } from "./grammar.ts";
import { planting } from "./planting.ts";
import { goTest, selectFiles, selectTests, testNaming } from "./runner.ts";

export const go: Language = {
  detects: ["go"],
  detect,
  grammar,

  extension: /\.go$/,
  neverShipped: /_test\.go$/,
  declaresTests: /^func (Test|Example|Fuzz|Benchmark)\w*\(/m,
  usesTestLibrary: /^(import |\t)"testing"/m,
  ...CONFIG_FILES,

  manifest: "go.mod",
  installFiles: INSTALL_FILES,
  // The set-up fetches whatever go.mod lists.
  setupAfter: () => Promise.resolve(undefined),

  runners: [goTest],
  selectFiles,
  selectTests,
  testNaming,
  planting,
  linters: [{
    name: "gofmt",
    extension: /\.go$/,
    configFiles: ["go.mod"],
    command: 'gofmt -l "$@"',
  }],
};
