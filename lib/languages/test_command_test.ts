import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { callsIn, runsTests } from "./test_command.ts";

describe("runsTests", () => {
  it("knows the usual runners behind wrappers, pipes and other commands", () => {
    const lines = [
      "pnpm test 2>&1 | tail -20",
      "cd app && CI=1 npm run -s test:unit",
      "pnpm typecheck; npx -y vitest run test/a.test.ts",
      "timeout 60 ./node_modules/.bin/vitest",
      "pnpm exec vitest run",
      "uv run python -m pytest -q",
      "uv run --frozen pytest",
      "uv run --with pytest-cov --python 3.12 pytest",
      "tox",
      "just test",
      "cargo nextest run",
      "node --no-warnings --test",
      "npm t",
      "npm run-script test",
      "npm --prefix . test",
      "npm -w api run test",
      "pnpm -w test",
      "if npm test; then echo ok; fi",
      "timeout -k 5 60 npm test",
      "node --test-reporter spec --test",
      "node --import ./x.js --test",
      "node test/premium.test.js",
      'node "test/premium.test.js"',
      "/bin/bash -lc 'go test ./...'",
      "cat > a.ts <<'EOF'\nit's text\nEOF\npnpm test",
    ];
    assert.deepEqual(lines.filter((line) => !runsTests(callsIn(line), undefined)), []);
  });

  it("is not taken in by a command that only speaks of tests", () => {
    const lines = [
      "cat vitest.config.ts",
      'git commit -m "Fix it; pnpm test passes"',
      "cat > notes.md <<EOF\npnpm test\nEOF",
      "pnpm add -D vitest",
      "npx vitest --version",
      "ls test",
      "uv run --with pytest ruff check",
      "cargo nextest list",
      "if test -f a; then echo ok; fi",
      "npm -s install test",
      "npm --prefix test install",
      "node --check test/a.test.js",
      "node tools/lint.js test/a.test.js",
      "node --import ./setup.test.js server.js",
      "",
    ];
    assert.deepEqual(lines.filter((line) => runsTests(callsIn(line), undefined)), []);
  });

  it("knows the task's own command, with more arguments or without", () => {
    assert.ok(runsTests(callsIn("./check all -v"), "cd app && ./check all"));
    assert.ok(!runsTests(callsIn("cd app && ./check allowed"), "cd app && ./check all"));
  });
});
