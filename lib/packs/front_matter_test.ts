import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { writeText } from "../system/files.ts";
import { tempFolder } from "../system/places.ts";
import { skillsIn } from "./contents.ts";
import { splitFrontMatter, textOf } from "./front_matter.ts";

describe("front matter", () => {
  const descriptions = {
    "description: >\n  Plans the work,\n  step by step.": "Plans the work, step by step.",
    "description: |-\n  One.\n  Two.": "One.\nTwo.",
    "description: Plans the work,\n  step by step.": "Plans the work, step by step.",
    "description: Plans. # a note": "Plans.",
    'description: "Says \\"plan\\" # twice"': 'Says "plan" # twice',
    "description: 'It''s a plan'": "It's a plan",
    'description: Use on "plan"': 'Use on "plan"',
    "metadata:\n  description: inner\ndescription: outer": "outer",
    "description: Use when: stuck": "Use when: stuck",
    "description: *Always* plan": "*Always* plan",
    "argument-hint: [file] [line]\ndescription: >\n  Still\n  folded.": "Still folded.",
    "description:": undefined,
  };
  for (const [header, description] of Object.entries(descriptions)) {
    it(`reads ${JSON.stringify(header)}`, () => {
      const prompt = splitFrontMatter(`---\n${header}\n---\n\nBody.\n---\nMore.\n`);
      assert.deepEqual([textOf(prompt, "description"), prompt.body], [
        description,
        "Body.\n---\nMore.",
      ]);
    });
  }

  it("may be empty or absent", () => {
    assert.deepEqual(splitFrontMatter("---\n---\nBody."), { keys: {}, body: "Body." });
    assert.deepEqual(splitFrontMatter("Body."), { keys: {}, body: "Body." });
  });

  it("gives a skill its name, and says whether it is listed", () => {
    using folder = tempFolder();
    writeText(join(folder.path, "a/SKILL.md"), "\uFEFF---\r\nname: plan # note\r\n---\r\n");
    writeText(join(folder.path, "b/SKILL.md"), '---\nname: 007\n"user-invocable": False\n---\n');
    const read = skillsIn(folder.path).map(({ declaredName, listed }) => [declaredName, listed]);
    assert.deepEqual(read, [["plan", true], ["007", false]]);
  });
});
