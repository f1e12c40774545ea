import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { isNamedLikeTest } from "../../languages/test_files.ts";
import { Chains, isFeature, stepOf } from "./related_commits.ts";

/** Each commit is `[subject, author, lines by file]`, oldest first. Gives the features' subjects. */
function features(commits, maxLines = 1000) {
  const chains = new Chains(maxLines);
  const steps = commits.map(([subject, author, files]) => {
    const edits = Object.entries(files).map(([path, lines]) => ({
      path,
      lines,
      oldMode: "100644",
    }));
    return stepOf({ id: subject, author, subject }, { edits, isTest: isNamedLikeTest });
  });
  return [...steps.toReversed().flatMap((step) => chains.add(step)), ...chains.rest()]
    .filter(isFeature).map((members) => members.map(({ subject }) => subject));
}

const CART = { "cart.js": 30, "cart.test.js": 10 };

describe("related commits", () => {
  it("are joined over others that lie between them", () => {
    const commits = [
      ["Add coupons", "ann", { "cart.js": 30 }],
      ["Log in", "bob", { "login.js": 9, "login.test.js": 9 }],
      ["Cover it", "ann", { "cart.test.js": 20 }],
      ["Let coupons expire", "bob", CART],
    ];
    assert.deepEqual(features(commits), [["Add coupons", "Cover it", "Let coupons expire"]]);
    assert.deepEqual(features(commits, 59), []);
  });

  it("need more than an index, a file or an author in common", () => {
    const widget = (
      name,
    ) => [`Add the ${name}`, "ann", { ...CART, [`${name}.js`]: 200, "index.js": 2 }];
    assert.deepEqual(features([widget("clock"), widget("timer")]), []);
    assert.deepEqual(features([["Round prices", "ann", CART], ["Sort items", "bob", CART]]), []);
    assert.deepEqual(
      features([["Add coupons", "ann", CART], ['Revert "Add coupons"', "ann", CART]]),
      [],
    );
  });

  it("are not waited for by a commit with no code", () => {
    const step = stepOf({ id: "a", author: "ann", subject: "Document" }, {
      edits: [],
      isTest: isNamedLikeTest,
    });
    assert.deepEqual(new Chains(1000).add(step), [[step]]);
  });

  it("are not far apart", () => {
    const others = Array.from({ length: 7 }, (_, n) => [`Other ${n}`, "bob", { [`${n}.js`]: 5 }]);
    const around = (between) => features([["One", "ann", CART], ...between, ["Two", "ann", CART]]);
    assert.deepEqual([around(others.slice(1)), around(others)], [[["One", "Two"]], []]);
  });
});
