import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { isNamedLikeTest } from "../../languages/test_files.ts";
import { fileRoles } from "./file_roles.ts";

const roleOf = fileRoles({
  base: new Set(["README.md", "config.json", "src/app.py", "db/1.sql", "docs/use.md"]),
  expected: new Set(["changes/41.md", "templates/mail.html"]),
  source: ["src/**", "tests/**"],
  isTest: isNamedLikeTest,
});

describe("a changed file's role", () => {
  const roles = {
    source: ["src/app.py", "src/new/cart.go", "db/2.sql", "config.json", "templates/other.html"],
    test: ["tests/test_cart.py", "tests/data/cart.json", "src/cart.test.ts"],
    docs: ["README.md", "docs/use.md", "changes/42.md"],
    note: ["PLAN.md", "docs/cart-design.md", ".planning/state.md"],
    dependencies: ["package-lock.json"],
    stray: ["debug.py", "out.json", "src/app.py.orig", ".planning/config.json"],
  };
  for (const [role, paths] of Object.entries(roles)) {
    it(`is ${role} for ${paths.join(", ")}`, () => {
      assert.deepEqual(paths.map(roleOf), paths.map(() => role));
    });
  }
});
