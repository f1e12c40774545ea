// Runs flowbench with a made-up language in its registry.
import type { Language } from "../../lib/languages/language.ts";
import { LANGUAGES } from "../../lib/languages/registry.ts";
import { main } from "../../main.ts";

const toy: Language = {
  name: "Toy",
  extension: /\.toy$/,
  testFiles: ["**/*.check.toy"],
  declaresTests: /^check "/m,

  manifest: "toy.project",
  installFiles: [],
  setupAfter: () => Promise.resolve(undefined),

  runners: [],
  runnerFiles: ["toy.project", "toytest"],
  sharedFiles: [],

  detects: ["toytest"],
  detect({ base }) {
    if (!base.paths.includes("toy.project")) return Promise.resolve(null);
    return Promise.resolve({
      name: "toy",
      test: { command: "sh toytest", format: "tap" },
      testCommand: "sh toytest",
      allow: ["sh toytest"],
      protect: toy.runnerFiles,
    });
  },
};

(LANGUAGES as Language[]).push(toy);
Deno.exit(await main(Deno.args));
