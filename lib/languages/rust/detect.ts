import type { Tree } from "../../system/git/tree.ts";
import { type ConfigFiles, configGlobs, type KeyPath } from "../config_files.ts";
import type { TestedChange } from "../language.ts";
import { fromTop, projectsAround, subtree } from "../project_folder.ts";
import { withReporter } from "../runner.ts";
import type { SetupSpec, Toolchain } from "../toolchain.ts";
import { cargoTest } from "./runner.ts";

export const INSTALL_FILES = ["**/Cargo.{toml,lock}", ".cargo/config{,.toml}"];

/** The keys that say which tests are built, and what runs them. */
function steers([table, key]: KeyPath): boolean {
  return table === "test" || ["autotests", "test", "harness"].includes(key) &&
      ["package", "lib"].includes(table);
}

export const CONFIG_FILES: ConfigFiles = {
  runnerFiles: ["**/.cargo/config{,.toml}"],
  sharedFiles: [{ globs: ["**/Cargo.toml"], format: "toml", steers }],
};

/** Cargo's home lies in the work copy, since a check has a fresh home and no network. */
const CARGO_HOME = ".cargo-home";

const FETCH = `CARGO_HOME="$PWD/${CARGO_HOME}" cargo fetch`;
/** This one runs with the user's own Cargo home, which may name a mirror or a private registry. */
const VENDOR =
  `cargo vendor --respect-source-config ${CARGO_HOME}/vendor > ${CARGO_HOME}/config.toml`;

function setupOf(tree: Tree, install: string): SetupSpec {
  const lock = tree.paths.includes("Cargo.lock") ? [] : ["Cargo.lock"];
  return {
    command: `mkdir -p ${CARGO_HOME} target && ${install}`,
    files: INSTALL_FILES,
    folders: [CARGO_HOME, "target", ...lock],
  };
}

function toolchainOf(tree: Tree, testCommand: string): Toolchain {
  return {
    name: "cargo",
    env: { CARGO_HOME: `$WORK/${CARGO_HOME}` },
    setup: setupOf(tree, FETCH),
    fallback: { setup: setupOf(tree, VENDOR) },
    // --tests leaves out the examples in comments, which are the worker's to write.
    test: withReporter(`${testCommand} --offline --tests`, [cargoTest]) ?? undefined,
    testCommand,
    allow: ["cargo", "rustc", "rustfmt"],
    protect: configGlobs(CONFIG_FILES),
  };
}

/** For the workspace that holds the tests, or else their crate. */
export async function detect(change: TestedChange): Promise<Toolchain | null> {
  const folders = projectsAround(change, ["Cargo.toml"]);
  for (const folder of folders) {
    const tree = subtree(change.base, folder);
    if (/^\[workspace[\].]/m.test(await tree.read("Cargo.toml"))) {
      return fromTop(folder, toolchainOf(tree, "cargo test --workspace"));
    }
  }
  const [crate] = folders;
  return crate ? fromTop(crate, toolchainOf(subtree(change.base, crate), "cargo test")) : null;
}
