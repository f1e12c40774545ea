import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { treesAfter } from "../../../tests/support/repos.ts";
import { globMatcher } from "../../system/globs.ts";
import { chooseToolchain, programsIn } from "./choose_toolchain.ts";

describe("a stated test command", () => {
  it("allows each program in it", () => {
    const programs = new Set(programsIn("make lib && A=1 go test 2>&1 | ./tap"));
    assert.deepEqual([...programs], ["make", "go", "A=1 go", "./tap"]);
  });
});

describe("a toolchain that is not detected", () => {
  async function choose(files, test, stated = {}) {
    const [base, result] = await treesAfter(files, { [test]: "" });
    const change = { trees: { base, result }, gitDir: base.gitDir, base: base.commit, written: [] };
    return await chooseToolchain(change, { stated, tests: [test] });
  }

  it("is named with the flags to try, even beside a package.json", async () => {
    const frontEnd = { "package.json": { scripts: { test: "jest" } } };
    const cases = [
      [
        "pom.xml",
        "src/test/CartTest.java",
        /Maven.*\n--setup 'mvn .* --setup-makes \.m2 --test 'mvn /,
      ],
      ["app/build.gradle.kts", "app/CartTest.kt", /Gradle/],
      ["Shop/Shop.csproj", "Tests/CartTests.cs", /\.NET/],
      ["Gemfile", "spec/cart_spec.rb", /Ruby/],
      ["composer.json", "tests/CartTest.php", /PHP/],
    ];
    for (const [manifest, test, message] of cases) {
      await assert.rejects(choose({ ...frontEnd, [manifest]: "" }, test), message);
    }
  });

  it("takes those flags, and installs anew when its manifest changes", async () => {
    const stated = { setup: "mvn", setupMakes: [".m2"], test: 'mvn test "$REPORT"' };
    const { setup, test } = await choose({ "pom.xml": "" }, "CartTest.java", stated);
    assert.deepEqual([globMatcher(setup.files)("api/pom.xml"), test.format], [true, "junit"]);
  });
});
