import type { Tree } from "../../system/git/tree.ts";
import { type ConfigFiles, configGlobs } from "../config_files.ts";
import type { TestedChange, Trees } from "../language.ts";
import { changeIn, fromTop, projectsAround } from "../project_folder.ts";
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

function isVendored({ paths }: Tree): boolean {
  return paths.includes("vendor/modules.txt");
}

/** Each as `path@version`. */
async function requiredModules(tree: Tree): Promise<string[]> {
  const lines = (await tree.read("go.mod"))
    .matchAll(/^\s*(?:require\s+)?([\w.~/-]+)\s+(v[\w.+-]+)\s*(?:\/\/.*)?$/gm);
  return [...lines].map(([, path, version]) => `${path}@${version}`);
}

/** Those that the change adds or upgrades. A vendored one comes with the change itself. */
async function addedModules({ base, result }: Trees): Promise<string[]> {
  const [before, after] = await Promise.all([base, result].map(requiredModules));
  return isVendored(base) ? [] : after.filter((module) => !before.includes(module));
}

/** Lets Go complete go.mod and go.sum from the modules that the set-up fetched and verified. */
function completingVariables(added: readonly string[]): Record<string, string> {
  return {
    GOFLAGS: "-modcacherw -mod=mod",
    GOSUMDB: "off",
    ...added.length > 0 && { GOPROXY: "file://$WORK/.go/modules/cache/download,direct" },
  };
}

/**
 * Fetches the modules, and compiles the parts of the standard library that the tests use.
 * The project itself is neither compiled nor indexed: tasks from other commits share the result.
 */
function setupOf(tree: Tree, added: readonly string[]): SetupSpec {
  const exports = Object.entries(variables("$PWD")).map(([name, value]) => `${name}="${value}"`);
  const standard = "go list -e -deps -test -f '{{if .Standard}}{{.ImportPath}}{{end}}' ./...";
  const steps = [
    `export ${exports.join(" ")} GODEBUG=goindex=0`,
    ...isVendored(tree) ? [] : ["go mod download"],
    ...added.length > 0 ? [`go get ${added.join(" ")}`] : [],
    `go build testing $(${standard})`,
  ];
  return { command: steps.join(" && "), files: INSTALL_FILES, folders: [".go"] };
}

/** For the module that holds the tests. */
export async function detect(change: TestedChange): Promise<Toolchain | null> {
  const [folder] = projectsAround(change, ["go.mod"]);
  if (!folder) return null;
  const inside = changeIn(folder, change);
  const added = await addedModules(inside);
  const isInWorkspace = projectsAround(change, ["go.work"]).length > 0;
  const mayComplete = !isVendored(inside.base) && !isInWorkspace;
  const ofBase = {
    setup: setupOf(inside.base, []),
    instead: "lacks the modules that the commit adds",
  };
  return fromTop(folder, {
    name: "go",
    env: { ...variables("$WORK"), ...mayComplete && completingVariables(added) },
    setup: setupOf(inside.base, added),
    fallbacks: added.length > 0 ? [ofBase] : [],
    test: withReporter(TEST_COMMAND, [goTest]) ?? undefined,
    testCommand: TEST_COMMAND,
    allow: ["go", "gofmt"],
    protect: configGlobs(CONFIG_FILES),
  });
}
