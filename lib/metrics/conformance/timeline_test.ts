import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { stepsOf } from "./timeline.ts";

const RULES = {
  stageRules: { source: ["src/**"], skill_packs: { plan: "kit" } },
  workPath: "/work/app",
};
const tool = (id, kind, target, more = {}) => ({
  type: "tool",
  id,
  kind,
  target,
  thread: null,
  input: {},
  ...more,
});
const failure = (id) => ({ type: "tool_result", id, ok: false });

function steps(events, { command = null, edited = [] } = {}) {
  return stepsOf({ request: { turn: 1, stage: "task", command }, events, exit: { edited } }, RULES)
    .map(({ kinds, text, by, ok }) =>
      `${kinds.at(-1)} ${text}${by === "main" ? "" : " (subagent)"}${ok ? "" : " (failed)"}`
    );
}

describe("stepsOf", () => {
  it("takes a typed command and a plugin's skill for one skill, and tells code from notes", () => {
    const events = [
      tool("1", "skill", "kit:plan"),
      tool("2", "edit", "/work/app/src/a.ts"),
      tool("3", "edit", "plan.md"),
    ];
    assert.deepEqual(steps(events, { command: "plan", edited: ["src/a.ts", "src/b.ts"] }), [
      "skill plan",
      "skill plan",
      "code src/a.ts",
      "edit plan.md",
      "code src/b.ts",
    ]);
  });

  it("leaves out what failed or was refused, but keeps tests that ran red", () => {
    assert.deepEqual(
      steps([
        ...[
          tool("1", "skill", "nope"),
          tool("2", "edit", "src/a.ts"),
          tool("3", "subagent", "nobody"),
        ],
        ...[tool("4", "shell", "pytest"), tool("5", "shell", "npm test")],
        ...["1", "2", "3", "4", "5"].map(failure),
        { type: "end", ending: "done", text: "Red.", denials: [{ id: "4" }] },
      ]),
      ["tests npm test (failed)", "message Red."],
    );
  });

  it("puts a dispatch that is reported at its end before the subagent's calls", () => {
    const dispatch = tool("1", "subagent", "builder", { input: { prompt: "Build." } });
    assert.deepEqual(steps([tool("2", "shell", "ls", { thread: "1" }), dispatch]), [
      "subagent Build.",
      "shell ls (subagent)",
    ]);
  });

  it("puts a subagent's calls from side evidence where the subagent ran", () => {
    assert.deepEqual(
      steps([
        tool("1", "subagent", "builder", { input: { prompt: "Build." } }),
        tool("2", "shell", "npm test"),
        tool("3", "edit", "src/a.ts", { thread: "1", side: true }),
      ]),
      ["subagent Build.", "code src/a.ts (subagent)", "tests npm test"],
    );
  });
});
