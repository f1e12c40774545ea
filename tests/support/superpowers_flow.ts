import type { ModelReply, ModelRequest } from "../../lib/agents/dialect.ts";
import { act, type Cast, say, shell, write } from "./scripted_model.ts";
import { SOLUTION } from "./tiny_bench.ts";

const PLAN = "docs/superpowers/plans/greet.md";
const TREE = ".worktrees/greet";
const TESTS = "node test/greet.test.mjs";

const skill = (name: string): ModelReply => act({ do: "skill", name: `superpowers:${name}` });
const dispatch = (prompt: string): ModelReply => act({ do: "subagent", prompt });

/** As a model does, it takes the path from the text of the skill that it has loaded. */
function skillFolder(body: string): string | undefined {
  return /\/[^\s"\\]+\/skills\/subagent-driven-development/.exec(body)?.[0];
}

function script(call: string): (request: ModelRequest) => ModelReply {
  return ({ body }) => shell(`${skillFolder(body)}/scripts/${call}`);
}

/** A worker that does the tiny task by Superpowers' subagent-driven flow, on Claude Code. */
export const SUBAGENT_DRIVEN: Cast = {
  worker: [
    skill("brainstorming"),
    skill("writing-plans"),
    write(PLAN, "# Plan\n\n### Task 1: Greet by name\n\nUse the name, or greet a stranger.\n"),
    skill("using-git-worktrees"),
    shell("git rev-parse --git-dir --git-common-dir && git branch --show-current"),
    shell("git check-ignore -q .worktrees || echo .worktrees/ >> .gitignore"),
    shell("git add -A && git commit -m 'Plan the greeting'"),
    shell(`git worktree add ${TREE} -b greet`),
    shell(`cd ${TREE}`),
    shell(TESTS),
    skill("subagent-driven-development"),
    ({ body }) => shell(`cat ${skillFolder(body)}/SKILL.md`),
    script(`sdd-workspace ${PLAN}`),
    script(`task-brief ${PLAN} 1`),
    dispatch("You are implementing task 1."),
    script(`review-package ${PLAN} main HEAD`),
    dispatch("You are reviewing task 1."),
    skill("finishing-a-development-branch"),
    ({ body }) => shell(`cd ${/working directory: (\/[^\s"\\]+)/.exec(body)?.[1]}`),
    shell("git checkout main && git merge greet"),
    shell(TESTS),
    shell(`git worktree remove ${TREE} && git worktree prune && git branch -d greet`),
    say("The greeting is merged into main."),
  ],
  subagent: [
    ({ first }) =>
      shell(
        `cat .superpowers/sdd/greet/${
          first.includes("implementing") ? "task-1-brief.md" : "*.diff"
        }`,
      ),
    ({ first }) =>
      first.includes("implementing") ? write("src/greet.mjs", SOLUTION) : say("Approved."),
    shell(`${TESTS} && git add -A && git commit -m 'Greet by name'`),
    say("DONE"),
  ],
};

/** Scripts that take the same arguments as the pack's, and leave files in the same places. */
export const SCRIPTS = Object.fromEntries(
  Object.entries({
    "sdd-workspace": "mkdir -p .superpowers/sdd/greet && echo '*' > .superpowers/sdd/.gitignore",
    "task-brief": 'grep -A 9 "Task $2" "$1" > ".superpowers/sdd/greet/task-$2-brief.md"',
    "review-package": 'git diff "$2..$3" > .superpowers/sdd/greet/review.diff',
  }).map(
    (
      [name, text],
    ) => [`skills/subagent-driven-development/scripts/${name}`, `#!/bin/sh\n${text}\n`],
  ),
);
