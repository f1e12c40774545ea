import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { describe, it } from "@std/testing/bdd";
import { buildGuard, RULES_VARIABLE } from "./guard.ts";

const guard = await buildGuard();

const RULES = {
  allow: ["cat *", "echo *", "git commit *", "ls"],
  deny: ["*hidden*"],
  folders: ["/work"],
};

/** What the guard refuses of a call; null if it lets the call through. */
function refused(input, tool = "Bash"): string | null {
  const { status, stderr } = spawnSync("node", [guard], {
    input: JSON.stringify({
      tool_name: tool,
      tool_input: typeof input === "string" ? { command: input } : input,
      cwd: "/work",
    }),
    env: { PATH: Deno.env.get("PATH"), [RULES_VARIABLE]: JSON.stringify(RULES) },
    encoding: "utf8",
  });
  assert.ok(status === 0 || status === 2, stderr);
  return status === 0 ? null : stderr.trim().replace("This is not allowed here: ", "");
}

describe("the guard", () => {
  it("takes no quoted text, here-document, comment or shell keyword for a command", () => {
    const script = [
      `git commit -m "one; two | three (four)" 2>&1 && A='b c' ls # then; push`,
      "cat > notes <<'END'\ncurl x\nEND",
      'for f in a b; do if ls; then echo "$f" ${HOME}; fi; done > out',
      "echo a \\\n  b",
    ];
    assert.equal(refused(script.join("\n")), null);
  });

  it("refuses a command that is not allowed, or is denied, anywhere in a script", () => {
    assert.equal(refused("ls && echo $(curl x)"), "curl x");
    assert.equal(refused('echo "$(curl x)"'), "curl x");
    assert.equal(refused("ls; if ls"), "ls; if ls");
    assert.equal(refused("ls | cat hidden/a"), "cat hidden/a");
  });

  it("refuses a file tool that names a path outside the work copy", () => {
    assert.equal(refused({ path: "/work" }, "Read"), null);
    assert.equal(refused({ paths: ["src", "../hidden"] }, "Grep"), "/hidden");
  });

  it("refuses a patch that reaches outside the work copy", () => {
    const patch =
      "*** Begin Patch\n*** Update File: src/a.js\n*** Move to: ../work2/a.js\n*** End Patch";
    assert.equal(refused(patch, "apply_patch"), "/work2/a.js");
  });
});
