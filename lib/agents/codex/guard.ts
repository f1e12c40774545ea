import { join } from "@std/path";
import { buildForNode } from "../../system/node_program.ts";
import shellSyntax from "../../system/shell_syntax.ts" with { type: "text" };
import guard from "./guard.mjs" with { type: "text" };

/** guard.mjs reads it. */
export const RULES_VARIABLE = "FLOWBENCH_SHELL_RULES";

export function guardPath(home: string): string {
  return join(home, ".flowbench", "guard.mjs");
}

/** Builds the guard as one file, once, and gives its path. */
export function buildGuard(): Promise<string> {
  return buildForNode("guard", {
    "agents/codex/guard.mjs": guard,
    "system/shell_syntax.ts": shellSyntax,
  });
}
