// A PreToolUse hook for Node.js, for a CLI with no allow-list that refuses what is not on it.
// Exit 2 refuses a call.

import { appendFileSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { hasSyntaxError, simpleCommands } from "../system/shell_syntax.ts";

const { allow = [], deny = [], folders = [] } = JSON.parse(
  process.env.FLOWBENCH_SHELL_RULES ?? "{}",
);
const call = JSON.parse(readFileSync(0, "utf8"));
const input = call.tool_input;
const text = String(input.command ?? input);
const isShell = call.tool_name === "Bash";

function matches(command, patterns) {
  const literal = (part) => part.replace(/[^\w\s]/g, "\\$&");
  return patterns.some((pattern) =>
    RegExp(`^${pattern.split("*").map(literal).join("[^]*")}$`).test(command)
  );
}

function refusedCommand() {
  // The parser may have missed a command in a script that it cannot read.
  if (hasSyntaxError(text) && (matches(text, deny) || !allow.includes("*"))) return text;
  return simpleCommands(text).map((command) => command.text)
    .find((command) => matches(command, deny) || !matches(command, allow));
}

function refusedFile() {
  const patched = [...text.matchAll(/^\*\*\* (?:\w+ File|Move to): (.+)$/gm)];
  return [...patched.map(([, file]) => file), input.path ?? input.paths ?? []].flat()
    .map((file) => resolve(call.cwd, file))
    .find((file) => !folders.some((folder) => join(file, "/").startsWith(join(folder, "/"))));
}

const refused = isShell ? refusedCommand() : refusedFile();
if (refused !== undefined) {
  const payload = { id: call.tool_use_id, tool: call.tool_name, target: isShell ? text : refused };
  const line = JSON.stringify({ timestamp: new Date().toISOString(), type: "refusal", payload });
  if (call.transcript_path) appendFileSync(`${call.transcript_path}.refusals`, `${line}\n`);
  console.error(`This is not allowed here: ${refused}`);
  process.exitCode = 2;
}
