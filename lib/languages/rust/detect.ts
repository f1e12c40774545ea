import { basename } from "@std/path";
import type { Tree } from "../../system/git/tree.ts";
import { shellWord } from "../../system/text.ts";
import { type ConfigFiles, configGlobs, type KeyPath } from "../config_files.ts";
import type { TestedChange, Trees } from "../language.ts";
import { changeIn, fromTop, projectsAround } from "../project_folder.ts";
import { withReporter } from "../runner.ts";
import type { SetupSpec, Toolchain } from "../toolchain.ts";
import { cargoTest } from "./runner.ts";

export const INSTALL_FILES = ["**/Cargo.{toml,lock}", ".cargo/config{,.toml}"];

/** The keys that say which tests are built, and what runs them. */
function steers([table, key]: KeyPath): boolean {
  return table === "test" || ["autotests", "test", "harness"].includes(key) &&
      ["package", "lib"].includes(table);
}

/** A hidden test may need a crate that the worker had no reason to list. */
function findsModules(key: KeyPath): boolean {
  return key.includes("dev-dependencies");
}

export const CONFIG_FILES: ConfigFiles = {
  runnerFiles: ["**/.cargo/config{,.toml}"],
  sharedFiles: [{ globs: ["**/Cargo.toml"], format: "toml", steers, findsModules }],
};

/** Cargo's home lies in the work copy, since a check has a fresh home and no network. */
const CARGO_HOME = ".cargo-home";

const FETCH = `CARGO_HOME="$PWD/${CARGO_HOME}" cargo fetch`;
/** This one runs with the user's own Cargo home, which may name a mirror or a private registry. */
const VENDOR =
  `cargo vendor --respect-source-config ${CARGO_HOME}/vendor > ${CARGO_HOME}/config.toml`;

/** Each crate from a registry that a manifest or a part of one lists, as JSON. */
function cratesIn(table: unknown): string[] {
  return Object.entries(typeof table === "object" ? table ?? {} : {}).flatMap(([key, value]) => {
    if (!/^((dev|build)-)?dependencies$/.test(key)) return cratesIn(value);
    return Object.entries(Object(value)).flatMap(([name, spec]) => {
      const { optional: _optional, ...crate } = typeof spec === "string"
        ? { version: spec }
        : Object(spec);
      return crate.version && !crate.path ? [JSON.stringify({ package: name, ...crate })] : [];
    });
  });
}

/** A step that lists the crates which the change adds in one of the base's manifests, if it adds any. */
async function listAdded({ base, result }: Trees): Promise<string[]> {
  const { parse, stringify } = await import("smol-toml");
  const [before, after] = await Promise.all([base, result].map(async (tree) => {
    const paths = tree.paths.filter((path) =>
      basename(path) === "Cargo.toml" && !path.startsWith("vendor/")
    );
    const texts = await Promise.all(paths.map(tree.read));
    // A fixture may be broken on purpose.
    const parsed = await Promise.all(
      texts.map((text) => Promise.resolve(text).then(parse).catch(() => ({}))),
    );
    return new Map<string, object>(paths.map((path, index) => [path, parsed[index]]));
  }));
  const known = [...before.values()].flatMap(cratesIn);
  const added = [...new Set([...after.values()].flatMap(cratesIn))].filter((it) =>
    !known.includes(it)
  );
  const crates = [...before].filter(([, manifest]) => "package" in manifest).map(([path]) => path);
  if (added.length === 0 || crates.length === 0) return [];
  const table = Object.fromEntries(
    added.map((crate, index) => [`added-${index}`, JSON.parse(crate)]),
  );
  const text = stringify({ target: { "cfg(all())": { "dev-dependencies": table } } });
  const host = crates.includes("Cargo.toml") ? "Cargo.toml" : crates[0];
  return [`printf '\\n%s\\n' ${shellWord(text)} >> ${shellWord(host)}`];
}

function setupOf(tree: Tree, steps: readonly string[]): SetupSpec {
  const lock = tree.paths.includes("Cargo.lock") ? [] : ["Cargo.lock"];
  return {
    command: [`mkdir -p ${CARGO_HOME} target`, ...steps].join(" && "),
    files: INSTALL_FILES,
    folders: [CARGO_HOME, "target", ...lock],
  };
}

async function toolchainOf(change: Trees, testCommand: string): Promise<Toolchain> {
  const { base } = change;
  const added = await listAdded(change);
  const ofBase = {
    setup: setupOf(base, [FETCH]),
    instead: "lacks the crates that the commit adds",
  };
  // --tests leaves out the examples in comments, which are the worker's to write.
  const [usual, withFeatures] = [testCommand, `${testCommand} --all-features`].map((command) => ({
    test: withReporter(`${command} --offline --tests`, [cargoTest])!,
    testCommand: command,
  }));
  return {
    name: "cargo",
    // Online, Cargo would ask the registry for a crate that the worker lists, though it has it.
    env: {
      CARGO_HOME: `$WORK/${CARGO_HOME}`,
      ...added.length > 0 && { CARGO_NET_OFFLINE: "true" },
    },
    setup: setupOf(base, [...added, FETCH]),
    fallbacks: [
      { setup: setupOf(base, [...added, VENDOR]), instead: "uses this machine's packages" },
      ...added.length > 0 ? [ofBase] : [],
    ],
    ...usual,
    otherTests: [withFeatures],
    allow: ["cargo", "rustc", "rustfmt"],
    protect: configGlobs(CONFIG_FILES),
  };
}

/** For the workspace that holds the tests, or else their crate. */
export async function detect(change: TestedChange): Promise<Toolchain | null> {
  const folders = projectsAround(change, ["Cargo.toml"]);
  for (const folder of folders) {
    const inside = changeIn(folder, change);
    if (/^\[workspace[\].]/m.test(await inside.base.read("Cargo.toml"))) {
      return fromTop(folder, await toolchainOf(inside, "cargo test --workspace"));
    }
  }
  const [crate] = folders;
  return crate ? fromTop(crate, await toolchainOf(changeIn(crate, change), "cargo test")) : null;
}
