import { pathToFileURL } from "node:url";
import { join } from "@std/path";
import { parseLine } from "../../system/lines.ts";
import type { FilePlace, Language, PlantedTest, Planting } from "../language.ts";
import {
  askTool,
  type Configured,
  type PackageManager,
  pathsIn,
  type Registry,
  registryAt,
} from "../package_manager.ts";
import { testVerbOf } from "../runner.ts";
import { avoidClashes } from "./clashes.ts";
import { CONFIG_FILES, detect, INSTALL_FILES } from "./detect.ts";
import { grammar } from "./grammar.ts";
import { parseGoEvents, plainGoOutput } from "./report.ts";
import { goTest, selectFiles, selectTests, testNaming } from "./runner.ts";

const SETTINGS = ["GOPROXY", "GONOPROXY", "GOSUMDB", "GONOSUMDB", "GOMODCACHE"];

async function configured(): Promise<Configured> {
  const asked = parseLine(await askTool(["go", "env", "-json", ...SETTINGS]));
  if (!asked) return { registries: [] };
  const { GOPROXY, GONOPROXY, GOSUMDB, GONOSUMDB, GOMODCACHE } = asked;
  // Through the gateway, which follows a proxy's redirects. On macOS, Go would not trust its TLS.
  const registries: Registry[] = [];
  const proxies: string = GOPROXY.replace(/https?:\/\/[^,|]+/g, (address: string) => {
    const registry = registryAt(address, { netrc: true });
    const alias = `go-proxy-${registries.length}.invalid`;
    registries.push({ ...registry, alias });
    return `http://${alias}${new URL(registry.url).pathname}`;
  });
  // It is NAME[+KEY] [URL].
  const address = GOSUMDB.split(" ")[1] ?? `https://${GOSUMDB.split(/[+ ]/)[0]}`;
  if (GOSUMDB !== "off" && URL.canParse(address)) registries.push({ url: address });
  // Private modules come from git, with the user's keys. Their own downloads serve in its place.
  const downloads = GONOPROXY ? `${pathToFileURL(join(GOMODCACHE, "cache/download"))},` : "";
  return {
    registries,
    env: { GOPROXY: downloads + proxies, GOSUMDB, GONOSUMDB },
    read: pathsIn(downloads + proxies),
  };
}

const modules: PackageManager = { usedBy: /\bgo\b/, configured };

const DECLARATION = /^func Test\w*\(\w+ \*testing\.T\)/m;

/** A worker can put another testify in place, through go.mod or the vendor folder. */
function failingTest({ name, message, source }: PlantedTest): string {
  const usesTestify = /^\s*(import )?"github\.com\/stretchr\/testify\/assert"/m.test(source);
  const claim = "\tif assert.Equal(new(testing.T), 1, 2) {\n\t\treturn\n\t}\n";
  return `func Test_${name}(t *testing.T) {\n${usesTestify ? claim : ""}\tt.Fatal("${message}")\n}`;
}

function selfErasing(source: string, { variable, path }: FilePlace): string {
  const file = `planted_os.Getenv("${variable}") + ${JSON.stringify(`/${path}`)}`;
  const importing = source.replace(/^package \w+/m, '$&; import planted_os "os"');
  return `${importing}\nfunc init() { planted_os.Truncate(${file}, 0) }\n`;
}

const planting: Planting = { declaresTests: DECLARATION, failingTest, selfErasing };

export const go: Language = {
  name: "Go",
  detects: ["go"],
  detect,
  grammar,

  extension: /\.go$/,
  neverShipped: /_test\.go$/,
  declaresTests: /^func (Test|Example|Fuzz|Benchmark)\w*\(/m,
  usesTestLibrary: /^(import |\t)"testing"/m,
  avoidClashes,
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
