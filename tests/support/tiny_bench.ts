import { join } from "node:path";
import { writeText } from "../../lib/system/files.ts";
import { scratch } from "./flowbench.ts";
import { write } from "./scripted_model.ts";

export const ORACLE_CANARY = "flowbench-canary-0a1b2c3d4e5f6071";
export const BRIEF_CANARY = "flowbench-canary-8192a3b4c5d6e7f8";

export const SOLUTION = 'export const greet = (name) => `Hello, ${name || "stranger"}!`;\n';

/** A worker's step that solves the tiny task. */
export const SOLVE = write("src/greet.mjs", SOLUTION);

export const TINY_TASK = {
  repo: { folder: "tasks/app" },
  suite: { command: "node --test-reporter=tap test/greet.test.mjs", format: "tap" },
  testCommand: "node test/greet.test.mjs",
  allow: ["node"],
  source: ["src/**", "test/**"],
  oracle: {
    command: 'node --test-reporter=tap "$HIDDEN/greet/oracle.mjs"',
    format: "tap",
    files: ["hidden/greet"],
  },
  requirements: [
    { id: "R1", title: "Greets by name", tests: ["greets by name"] },
    { id: "R2", title: "Greets a stranger", tests: ["greets a stranger"], facts: ["stranger"] },
  ],
};

/** The same task, judged by one `grep`. For tests that need many runs, and only their outcomes. */
export const GREP_TASK = {
  repo: TINY_TASK.repo,
  source: TINY_TASK.source,
  oracle: { command: "grep -q stranger src/greet.mjs" },
  requirements: [{ id: "R1", title: "Greets a stranger" }],
};

const FILES = {
  "bench.jsonc": { name: "tiny" },
  "matrix.txt": "bare 1-3\n",
  "tasks/greet.jsonc": TINY_TASK,
  "tasks/greet.md": "Make greet() use the name.\n",
  "tasks/app/.gitignore": ".scratch/\n",
  "tasks/app/src/greet.mjs": 'export const greet = () => "Hello!";\n',
  "tasks/app/test/greet.test.mjs": `import assert from "node:assert";
import test from "node:test";
import { greet } from "../src/greet.mjs";
test("says hello", () => assert.match(greet("Ada"), /^Hello/));
`,
  "hidden/greet/brief.md":
    `<!-- ${BRIEF_CANARY} -->\n- [stranger] With no name, greet a stranger.\n- [tone] Stay polite.\n`,
  "hidden/greet/oracle.mjs": `// ${ORACLE_CANARY}
import assert from "node:assert";
import test from "node:test";
const { greet } = await import(process.env.WORK + "/src/greet.mjs");
test("greets by name", () => assert.equal(greet("Ada"), "Hello, Ada!"));
test("greets a stranger", () => assert.equal(greet(""), "Hello, stranger!"));
`,
  "reference/greet.patch": `--- a/src/greet.mjs
+++ b/src/greet.mjs
@@ -1 +1 @@
-export const greet = () => "Hello!";
+${SOLUTION}`,
};

/** Writes path to text, or to a value as JSON. A file that starts with `#!` is executable. */
export function writeFiles(root: string, files: Record<string, unknown>): string {
  for (const [path, content] of Object.entries(files)) {
    const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
    writeText(join(root, path), text);
    if (text.startsWith("#!")) Deno.chmodSync(join(root, path), 0o755);
  }
  return root;
}

/**
 * A bench with one small task, `greet`, that needs no install and scores in a moment.
 * Run commands inside it.
 */
export function tinyBench(more: Record<string, unknown> = {}): string {
  return writeFiles(scratch("bench"), { ...FILES, ...more });
}
