import assert from "node:assert/strict";
import { it } from "@std/testing/bdd";
import { withoutPointers } from "./pointers.ts";

const URL = "https://example.com/o/r/issues/12";

it("takes pointers out, and leaves each sentence whole", () => {
  const cases = [
    ["Sort names (#12, #13)", "Sort names"],
    ["Names keep their order. {issue}`12` {pr}`13`", "Names keep their order."],
    ["Names keep their order.\n  :issue:`12`", "Names keep their order."],
    ["It broke in 8.4, by\n  {pr}`12`.", "It broke in 8.4, by\n  #…."],
    [`Issue #12: see ${URL} for more`, "Issue #…: see #… for more"],
    [`As [discussed](${URL}), \`here <${URL}>\`_ too`, "As [discussed], `here`_ too"],
    [`Sort names\n\nFixes ${URL}\nSigned-off-by: A <a@example.com>`, "Sort names"],
    ['The colour "#123" and &#39; stay', 'The colour "#123" and &#39; stay'],
    ["{func}`~echo` fills in `{NAME}` and ``a:b:``", "`echo` fills in `{NAME}` and ``a:b:``"],
  ];
  for (const [text, expected] of cases) assert.equal(withoutPointers(text), expected);
});
