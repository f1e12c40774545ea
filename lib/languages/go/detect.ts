import type { Tree } from "../../system/git/tree.ts";
import { type ConfigFiles, configGlobs } from "../config_files.ts";
import type { TestedChange } from "../language.ts";
import { fromTop, projectsAround, subtree } from "../project_folder.ts";
import { withReporter } from "../runner.ts";
import type { SetupSpec, Toolchain } from "../toolchain.ts";
import { goTest } from "./runner.ts";

export const INSTALL_FILES = ["**/go.{mod,sum,work}"];

/** Nothing in go.mod steers `go test`, so it is the worker's. */
export const CONFIG_FILES: ConfigFiles = {
  runnerFiles: [],
  sharedFiles: [{ globs: ["**/go.mod"], format: "text", steers: () => false }],
};

const TEST_COMMAND = "go test ./...";

/** Go's caches lie in the work copy, since a check has a fresh home and no network. */
function variables(work: string): Record<string, string> {
  return {
    GOMODCACHE: `${work}/.go/modules`,
    GOCACHE: `${work}/.go/build`,
    GOFLAGS: "-modcacherw",
  };
}

/**
 * Fetches the modules, and compiles the parts of the standard library that the tests use.
 * The project itself is neither compiled nor indexed: tasks from other commits share the result.
 */
function setupOf(tree: Tree): SetupSpec {
  const exports = Object.entries(variables("$PWD")).map(([name, value]) => `${name}="${value}"`);
  const isVendored = tree.paths.includes("vendor/modules.txt");
  const standard = "go list -e -deps -test -f '{{if .Standard}}{{.ImportPath}}{{end}}' ./...";
  const steps = [
    `export ${exports.join(" ")} GODEBUG=goindex=0`,
    ...isVendored ? [] : ["go mod download"],
    `go build testing $(${standard})`,
  ];
  return { command: steps.join(" && "), files: INSTALL_FILES, folders: [".go"] };
}

/** For the module that holds the tests. */
export function detect(change: TestedChange): Promise<Toolchain | null> {
  const [folder] = projectsAround(change, ["go.mod"]);
  if (!folder) return Promise.resolve(null);
  return Promise.resolve(fromTop(folder, {
    name: "go",
    env: variables("$WORK"),
    setup: setupOf(subtree(change.base, folder)),
    test: withReporter(TEST_COMMAND, [goTest]) ?? undefined,
    testCommand: TEST_COMMAND,
    allow: ["go", "gofmt"],
    protect: configGlobs(CONFIG_FILES),
  }));
}
