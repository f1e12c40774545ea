import type { Language } from "../language.ts";
import { testVerbOf } from "../runner.ts";
import { CONFIG_FILES, detect, INSTALL_FILES } from "./detect.ts";
import { grammar } from "./grammar.ts";
import { modules } from "./modules.ts";
import { planting } from "./planting.ts";
import { parseGoEvents, plainGoOutput } from "./report.ts";
import { goTest, selectFiles, selectTests, testNaming } from "./runner.ts";

export const go: Language = {
  name: "Go",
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
  reportFormats: { go: { parse: parseGoEvents, isPrinted: true, plainOutput: plainGoOutput } },
  testCalls: [testVerbOf("go")],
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

  program: {
    name: "go",
    printsRoot: ["env", "GOROOT"],
    printsVersion: ["version"],
    ownsRoot: true,
  },
  variables: ["GOROOT", "CGO_ENABLED"],
  packageManagers: [modules],
};
