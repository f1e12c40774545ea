import assert from "node:assert/strict";
import { it } from "@std/testing/bdd";
import { SkillChoice } from "./routing_probe.ts";

const tool = (kind, id, call) => ({ type: "tool", kind, id, call, target: id, thread: null });
const result = (id, ok = true) => ({ type: "tool_result", id, ok });

function follow(...events) {
  const choice = new SkillChoice();
  const seenAt = events.map((event) => choice.see(event)).indexOf(true);
  return [seenAt, choice.skills];
}

it("sees the skills of the first call that loads one, and none that come after", () => {
  const [plan, build] = [tool("skill", "plan", "c1"), tool("skill", "build", "c2")];
  assert.deepEqual(follow(tool("read", "a", "c0"), result("a"), plan, result("plan")), [3, [
    "plan",
  ]]);
  assert.deepEqual(follow(plan, result("plan"), build, result("build")), [1, ["plan"]]);
  assert.deepEqual(follow(plan, result("plan", false), build, result("build")), [3, ["build"]]);
  assert.deepEqual(follow(plan, result("plan"), tool("skill", "x", "c1")), [1, ["plan", "x"]]);
  assert.deepEqual(follow(tool("edit", "a", "c0"), plan, result("plan")), [0, []]);
});
