import { join } from "@std/path";
import { nodeExecutable } from "../sandbox/installations.ts";
import { writeText } from "../system/files.ts";
import { buildForNode } from "../system/node_program.ts";
import shellSyntax from "../system/shell_syntax.ts" with { type: "text" };
import { shellQuote } from "../system/text.ts";
import guard from "./guard.mjs" with { type: "text" };

/** guard.mjs reads it. */
export const RULES_VARIABLE = "FLOWBENCH_SHELL_RULES";

/** Builds the guard as one file, once, and gives its path. */
export function buildGuard(): Promise<string> {
  return buildForNode("guard", {
    "agents/guard.mjs": guard,
    "system/shell_syntax.ts": shellSyntax,
  });
}

/** Copies the guard to a private home, and gives the hook's command line. */
export async function installGuard(home: string): Promise<string> {
  const path = join(home, ".flowbench", "guard.mjs");
  writeText(path, Deno.readTextFileSync(await buildGuard()));
  return [nodeExecutable(), path].map(shellQuote).join(" ");
}
