import { join } from "@std/path";

export const RULES_VARIABLE = "FLOWBENCH_SHELL_RULES";

export function guardPath(home: string): string {
  return join(home, ".flowbench", "guard.cjs");
}

/**
 * A PreToolUse hook for Node. Codex has no allow-list that refuses what is not on it.
 * Exit 2 refuses a call.
 */
export const GUARD = String.raw`const fs = require("node:fs");
const path = require("node:path");
const rules = JSON.parse(process.env.${RULES_VARIABLE} ?? '{ "allow": [], "deny": [], "folders": [] }');
const call = JSON.parse(fs.readFileSync(0, "utf8"));
const text = String(call.tool_input.command);

const HEREDOC = /<<-?\s*(["']?)(\w+)\1([^\n]*)\n(?:[^]*?\n)??\s*\2(?=\n|$)/g;
const WORD_OR_BREAK = /'[^']*'|"(?:\\[^]|[^"\\])*"|\\[^]|[<>]&|&>|\$\{[^}]*\}|(?<!\S)#[^\n]*|[^]/g;
const LEAD_IN = /^(?:(?:if|then|elif|else|fi|while|until|do|done|time|[!{}]|\w+=(?:'[^']*'|"[^"]*"|\S)*)(?:\s+|$))+/;

function simpleCommands(script) {
  const commands = [""];
  for (const [piece] of script.replace(HEREDOC, "$3").matchAll(WORD_OR_BREAK)) {
    if (/^[;&|\n()\x60]$/.test(piece)) commands.push("");
    else if (!piece.startsWith("#")) commands[commands.length - 1] += piece === "\\\n" ? " " : piece;
  }
  return commands.map((command) => command.trim().replace(LEAD_IN, "")).filter((command) =>
    command !== "" && !/^(for \w+ in |\d*[<>])/.test(command)
  );
}

function matches(command, patterns) {
  const literal = (part) => part.replace(/[^\w\s]/g, "\\$&");
  return patterns.some((pattern) => new RegExp("^" + pattern.split("*").map(literal).join("[^]*") + "$").test(command));
}

function refusedPart() {
  if (call.tool_name === "Bash") {
    return simpleCommands(text).find((command) => matches(command, rules.deny) || !matches(command, rules.allow));
  }
  return [...text.matchAll(/^\*\*\* (?:\w+ File|Move to): (.+)$/gm)].map(([, file]) => path.resolve(call.cwd, file))
    .find((file) => !rules.folders.some((folder) => file.startsWith(path.join(folder, "/"))));
}

const refused = refusedPart();
if (refused !== undefined) {
  const payload = { id: call.tool_use_id, tool: call.tool_name, target: call.tool_name === "Bash" ? text : refused };
  const line = JSON.stringify({ timestamp: new Date().toISOString(), type: "refusal", payload });
  if (call.transcript_path) fs.appendFileSync(call.transcript_path + ".refusals", line + "\n");
  console.error("This is not allowed here: " + refused);
  process.exitCode = 2;
}
`;
