import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { conformanceRulesSchema } from "../../bench/conformance_schema.ts";
import { judgeRules } from "./conformance.ts";

const STEPS = {
  builder: { kind: "subagent", name: "builder*" },
  reviewer: { kind: "subagent", name: "reviewer" },
  fresh: { kind: "subagent", resumed: false },
  "green tests": { kind: "tests", ok: true },
};
const KINDS = {
  code: ["edit", "code"],
  tests: ["shell", "tests"],
  red: ["shell", "tests"],
  plan: ["skill"],
};

/** A word is a step, and any that KINDS lacks is a subagent. `+` marks a resumed one. */
function observed(words, more = {}) {
  const steps = words.split(" ").filter(Boolean).map((word, index) => ({
    kinds: KINDS[word] ?? ["subagent"],
    name: word,
    text: word,
    turn: index + 1,
    stage: "task",
    by: "main",
    resumed: word.endsWith("+"),
    ok: word !== "red",
  }));
  return { steps, files: [], cutShort: null, damaged: null, blindTo: [], ...more };
}

function judge(checks, ...milestones) {
  return judgeRules(
    conformanceRulesSchema.parse({ steps: STEPS, rules: { rule: [checks].flat() } }),
    milestones,
  )[0];
}

const REVIEWED = { each: "builder", followedBy: "reviewer", before: "builder" };
const TESTED = { each: "code", followedBy: "tests" };
const PLANNED = { each: "code", precededBy: "/plan" };

describe("judgeRules", () => {
  const table = [
    [PLANNED, {
      held: ["plan code code"],
      broken: ["code plan code", "code"],
      not_observable: ["plan"],
    }],
    [TESTED, {
      held: ["code tests code red"],
      broken: ["code tests code"],
      not_observable: ["tests"],
    }],
    [{ each: "code", followedBy: "green tests" }, {
      held: ["code red tests"],
      broken: ["tests code red"],
    }],
    [REVIEWED, {
      held: ["builder reviewer builder reviewer"],
      broken: ["builder builder reviewer reviewer"],
    }],
    [{ each: "reviewer", precededBy: "builder", since: "reviewer" }, {
      held: ["builder reviewer builder reviewer"],
      broken: ["builder reviewer reviewer"],
    }],
    [{ each: "builder", is: "fresh" }, { held: ["builder builder"], broken: ["builder builder+"] }],
    [{ some: "reviewer", after: "code" }, {
      held: ["code reviewer code"],
      broken: ["reviewer code", ""],
      not_observable: ["reviewer"],
    }],
    [{ some: "reviewer", atLeast: 2 }, { held: ["reviewer reviewer"], broken: ["reviewer"] }],
    [{ some: "reviewer", atMost: 1 }, { held: ["reviewer"], broken: ["reviewer reviewer", ""] }],
    [{ when: "/plan", never: "code" }, {
      held: ["plan"],
      broken: ["plan code"],
      not_observable: ["code"],
    }],
    [[PLANNED, REVIEWED], {
      held: ["plan code"],
      broken: ["plan code builder"],
      not_observable: [""],
    }],
  ];
  for (const [checks, cases] of table) {
    it(`tells held from broken for ${JSON.stringify(checks)}`, () => {
      for (const [result, timelines] of Object.entries(cases)) {
        for (const words of timelines) {
          assert.equal(judge(checks, observed(words)).result, result, words);
        }
      }
    });
  }

  it("finds a file that was kept, or written and then cleaned away", () => {
    assert.equal(
      judge({ file: ".notes/*.md" }, observed("", { files: [".notes/a.md"] })).result,
      "held",
    );
    assert.equal(judge({ file: "code" }, observed("code")).result, "held");
    assert.equal(
      judge({ file: ".notes/*.md" }, observed("", { files: ["a.md"] })).result,
      "broken",
    );
  });

  it("does not blame a worker that was cut short for what could still have come, only for what it had done", () => {
    const result = (checks, words) =>
      judge(checks, observed(words, { cutShort: "time ran out" })).result;
    for (const check of [TESTED, { some: "reviewer" }, { file: "*.md" }]) {
      assert.equal(result(check, "code"), "not_observable");
    }
    assert.deepEqual([result(PLANNED, "code"), result(REVIEWED, "builder builder")], [
      "broken",
      "broken",
    ]);
  });

  it("claims nothing that the evidence cannot show, even where the rule's other checks held", () => {
    assert.deepEqual(judge([TESTED, PLANNED], observed("code tests", { blindTo: ["skill"] })), {
      rule: "rule",
      result: "not_observable",
      detail: "this agent showed no skill calls, and may not report them",
    });
    for (const check of [PLANNED, { never: "reviewer" }]) {
      assert.equal(
        judge(check, observed("code", { damaged: "a line was lost" })).result,
        "not_observable",
      );
    }
  });

  it("holds each milestone to the rule, and names the step that broke it", () => {
    assert.equal(
      judge(PLANNED, observed("plan code"), observed("tests code")).detail,
      "milestone 2: turn 2: code (code) is not preceded by /plan",
    );
  });

  it("refuses an unknown step, a check of no known form and a pattern that does not compile", () => {
    assert.throws(() => judge({ some: "reveiwer" }), /one of these steps: builder, reviewer/);
    assert.throws(() => judge({ each: "code", before: "tests" }), /the keys of one form/);
    const steps = { odd: { kind: "shell", text: "(" } };
    assert.throws(() => conformanceRulesSchema.parse({ steps, rules: {} }), /a regular expression/);
  });
});
