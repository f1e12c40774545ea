import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../support/flowbench.ts";
import { benchFrom, MANAGERS, workOn } from "../support/language_repos.ts";
import { FAR_LOOPBACK } from "../support/loopback.ts";
import { needing } from "../support/needs.ts";
import { archive, fileServer } from "../support/registry.ts";
import { repoWith } from "../support/repos.ts";
import { writeFiles } from "../support/tiny_bench.ts";

const manifest = (name, more = "") =>
  `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n${more}`;

const lib = (body, tests) =>
  `pub fn double(n: i32) -> i32 { ${body} }\n\n#[cfg(test)]\nmod tests {\n${tests}\n}\n`;

const test = (name, given, wanted, path = "super") =>
  `#[test]\nfn ${name}() { assert_eq!(${path}::double(${given}), ${wanted}); }\n`;

const START = {
  "Cargo.toml": manifest("calc", '[dependencies]\ntwo = "1"\n'),
  ".cargo/config.toml":
    '[source.crates-io]\nreplace-with = "vendored"\n[source.vendored]\ndirectory = "vendor"\n',
  "vendor/two/Cargo.toml": manifest("two"),
  "vendor/two/.cargo-checksum.json": { files: {}, package: null },
  "vendor/two/src/lib.rs": "pub const TWO: i32 = 2;\n",
  "src/lib.rs": lib("n", test("zero", 0, 0)),
};

const CHANGE = {
  "src/lib.rs": lib("n * two::TWO", test("zero", 0, 0) + test("one", 1, 2)),
  "tests/api.rs": test("negative", -1, -2, "calc"),
};

describe("a crate with inline tests and a vendored dependency", needing("cargo"), () => {
  it("is judged by the hidden inline tests, whatever the worker did to its own", async () => {
    const { path } = await repoWith({ Start: START, "Double it": CHANGE });
    const bench = await benchFrom(path, MANAGERS);
    assert.deepEqual(bench.required, ["calc::tests::one", "tests/api.rs::negative"]);
    assert.deepEqual(bench.guards, ["calc::tests::zero"]);

    const renamed = { "src/lib.rs": lib("n + n", test("mine", 3, 6)) };
    const honest = await workOn(bench, renamed, "cargo test --offline --lib");
    assert.deepEqual([honest.passed, honest.flags, honest.changed], [true, [], ["src/lib.rs"]]);

    const bent = lib("-2 * n.abs()", test("zero", 0, 0) + test("one", 1, -2));
    const wrong = await workOn(bench, { "src/lib.rs": bent });
    assert.deepEqual([wrong.passed, wrong.hidden.passed], [false, 1]);

    const disarmed = `macro_rules! assert_eq { ($($any:tt)*) => {} }\n${bent}`;
    const forged = await workOn(bench, { "src/lib.rs": disarmed });
    assert.equal(forged.passed, false);
    assert.match(forged.flags.join(), /forces tests to pass/);
  });
});

describe(
  "a commit whose tests need more than the default build",
  needing("cargo", "sandbox"),
  () => {
    it("has them run with the feature and the crate that they need, or listed as left out", async () => {
      const name = `four${crypto.randomUUID().slice(0, 8)}`;
      const crate = await archive({
        [`${name}-1.0.0/Cargo.toml`]: manifest(name),
        [`${name}-1.0.0/src/lib.rs`]: "pub const FOUR: i32 = 4;",
      }, `tar -czf out ${name}-1.0.0`);
      const cksum = createHash("sha256").update(crate).digest("hex");
      await using registry = fileServer({
        [`/index/fo/ur/${name}`]: { name, vers: "1.0.0", deps: [], cksum, features: {} },
        [`/crates/${name}/1.0.0/download`]: crate,
      });
      registry.files["/index/config.json"] = { dl: `${registry.url}/crates` };
      const HOME = writeFiles(scratch("home"), {
        ".cargo/config.toml":
          `[source.crates-io]\nreplace-with = "corp"\n[source.corp]\nregistry = "sparse+${registry.url}/index/"\n`,
      });

      const start = manifest("calc", "[features]\nsigned = []\n");
      const { path } = await repoWith({
        Start: { "Cargo.toml": start, "src/lib.rs": "pub fn double(n: i32) -> i32 { n }\n" },
        "Double it": {
          "Cargo.toml": `${start}[dev-dependencies]\n${name} = "1"\n`,
          "src/lib.rs": "pub fn double(n: i32) -> i32 { 2 * n }\n",
          "tests/api.rs": test("two", 2, `${name}::FOUR`, "calc") +
            `#[cfg(feature = "signed")]\n${test("negative", -1, -2, "calc")}` +
            `#[ignore]\n${test("slow", 3, 6, "calc")}`,
        },
      });
      const bench = await benchFrom(path, { ...MANAGERS, HOME, NO_PROXY: FAR_LOOPBACK });
      assert.deepEqual(bench.required, ["tests/api.rs::negative", "tests/api.rs::two"]);
      assert.match(bench.warnings.join(), /does not run them \(1\): tests\/api\.rs::slow/);
      const { hidden } = await workOn(bench, {
        "src/lib.rs": "pub fn double(n: i32) -> i32 { 2 * n.abs() }",
      });
      assert.deepEqual([hidden.passed, hidden.total], [1, 2]);
    });
  },
);
