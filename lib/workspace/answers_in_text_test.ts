import { join } from "@std/path";
import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { once, scratch } from "../../tests/support/flowbench.ts";
import { repoWith } from "../../tests/support/repos.ts";
import { writeFiles } from "../../tests/support/tiny_bench.ts";
import { loadBench } from "../bench/bench.ts";
import { git } from "../system/git/git.ts";
import { answerInTexts, GivenText } from "./answers_in_text.ts";

const SOLUTION = `export function getGitBranch(folder) {
  const branch = readHeadFile(folder);
  return branch.replace("refs/heads/", "");
}
${
  Array.from({ length: 20 }, (_, index) => `export const color${index} = paint(${index});`).join(
    "\n",
  )
}
`;

const HIDDEN = {
  "test/git.test.js": 'assert.equal(getGitBranch(renderSession()), "main");\n',
  "test/expected.txt": "[Opus] █████░░░░░ 45% | my-project\n",
};

const task = once(async () => {
  const { path, commits } = await repoWith({
    Start: { "src/hud.js": "export const renderSession = () => statusLine();\n" },
    Change: { "src/git.js": `${SOLUTION}renderSession();\n`, ...HIDDEN },
  });
  const root = writeFiles(scratch("bench"), {
    "bench.jsonc": {},
    "tasks/t.md": "Show the branch.",
    "tasks/t.jsonc": {
      repo: { git: path, commit: commits[0] },
      oracle: { command: "true", overlay: "hidden/t" },
      requirements: [{ id: "R1" }],
    },
    "reference/t.patch": `${await git(path, ["diff", "HEAD^", "HEAD"])}\n`,
  });
  writeFiles(join(root, "hidden/t"), HIDDEN);
  return (await loadBench(root)).task();
});

const inInstructions = async (text) =>
  answerInTexts(await task(), [new GivenText("it", text, true)]);
const inPack = async (text) => answerInTexts(await task(), [new GivenText("it", text, false)]);

describe("the answer in a config's text", () => {
  it("is an example with the layout of a hidden snapshot", async () => {
    const example = "Output:\r\n[Opus | Pro] █████░░░░░ 45% | my-project git:(main) | 5h: 25%\r\n";
    assert.match(await inInstructions(example), /shows what a hidden test expects: "\[Opus\]/);
    assert.equal(await inInstructions("Opus is at 45% on my-project."), undefined);
  });

  it("is a name or a file that the task is to add, in the repo's own instructions", async () => {
    assert.match(await inInstructions("Call `getGitBranch` once."), /names .*"getGitBranch"/);
    assert.match(await inInstructions("├── git.js  # The branch"), /names .*"git.js"/);
    assert.equal(await inPack("Call `getGitBranch` in git.js."), undefined);
  });

  it("is not what the repo had before, or its plain words", async () => {
    assert.equal(await inInstructions("renderSession in hud.js shows the git branch."), undefined);
  });

  it("is a copy of the solution, of which a pack must have more than a few lines", async () => {
    const few = SOLUTION.split("\n").slice(5, 8).join("\n");
    assert.match(await inInstructions(few), /has lines of the solution/);
    assert.equal(await inPack(few), undefined);
    assert.match(await inPack(SOLUTION), /has lines of the solution/);
  });
});
