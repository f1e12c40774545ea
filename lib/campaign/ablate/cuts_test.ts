import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { recommended } from "../improve/candidates.ts";
import { combinedCut, firstCuts } from "./cuts.ts";

const tested = (part, kind, verdict, bill_ratio = 1) => {
  return { name: part, without: [part], kind, decision: { verdict, goal: "cheaper" }, bill_ratio };
};

describe("the cuts of a config", () => {
  it("are all that never fired, and each of the three dearest parts that can go", () => {
    const part = (part, fired, usd, removable = true) => ({
      part,
      fired,
      usd,
      removable,
      within: [],
    });
    const parts = [
      part("skill:typed", 5, 9, false),
      part("stage:/review", 5, 4),
      part("skill:review", 5, 4),
      { ...part("section:Code style", null, null), carrying_usd: 2 },
      part("skill:fourth", 1, 1),
      part("skill:idle", 0, 0),
      part("mcp:idle", 0, 0),
    ];
    assert.deepEqual(firstCuts("kit", { parts }).map(({ name, without }) => [name, ...without]), [
      ["kit-no-unused", "skill:idle", "mcp:idle"],
      ["kit-no-review", "stage:/review"],
      ["kit-no-review-3", "skill:review"],
      ["kit-no-code-style", "section:Code style"],
    ]);
  });

  it("never hold a section together with one that holds it", () => {
    const section = (name, carrying_usd, ...within) => {
      return { part: `section:${name}`, fired: null, carrying_usd, removable: true, within };
    };
    const parts = [
      section("Style", 9),
      section("Naming", 8, "section:Style"),
      section("Tests", 2),
    ];
    assert.deepEqual(firstCuts("kit", { parts }).flatMap(({ without }) => without), [
      "section:Style",
      "section:Tests",
    ]);
  });

  it("are combined only where none did harm", () => {
    const dear = tested("a", "dear", "cheaper");
    const kept = tested("b", "dear", "no-saving");
    const unused = (verdict) => tested("c", "never fired", verdict);
    assert.deepEqual(combinedCut("kit", [dear, kept, unused("no-saving")]).without, ["a", "c"]);
    assert.equal(combinedCut("kit", [dear, kept, unused("worse")]), null);
    assert.equal(combinedCut("kit", [kept, unused("no-saving")]), null);
  });

  it("are recommended together only if they won together", () => {
    const alone = [tested("a", "dear", "cheaper", 0.7), tested("b", "dear", "cheaper", 0.6)];
    const both = (verdict) => tested("both", "combined", verdict, 0.65);
    assert.equal(recommended([...alone, both("cheaper")]).name, "both");
    assert.equal(recommended([...alone, both("worse")]).name, "b");
    assert.equal(recommended([...alone, both("inconclusive")]).name, "b");
    assert.equal(recommended([tested("c", "never fired", "no-saving", 0.9)]), null);
  });
});
