import { jsonText, writeInside } from "../../system/files.ts";
import type { Invocation, PoSpec, TurnSpec } from "../agent.ts";
import { notACommand } from "../as_text.ts";
import { CONNECT_SECONDS, withVariables } from "../mcp_servers.ts";
import { isPricedByCli } from "./aliases.ts";
import { withKeyHelper } from "./key_helper.ts";

const SAFE_AT = "\uFF20";

/** Writes the turn's servers to the private home, and gives what makes the CLI load them. */
function loadServers(
  { wired, place }: TurnSpec,
): Required<Pick<Invocation, "args" | "env">> {
  const servers = withVariables(wired.servers ?? {}, place.env);
  if (servers.length === 0) return { args: [], env: {} };
  const typed = servers.map(([name, server]) => [
    name,
    server.url ? { type: "http", ...server } : server,
  ]);
  const text = jsonText({ mcpServers: Object.fromEntries(typed) });
  const file = writeInside(place.home, ".flowbench/mcp.json", text);
  const limit = String(CONNECT_SECONDS * 1000);
  return {
    args: ["--mcp-config", file],
    // Left to itself, the CLI starts the turn without a server that is slow to connect.
    env: { MCP_CONNECTION_NONBLOCKING: "false", MCP_TIMEOUT: limit, MCP_CONNECT_TIMEOUT_MS: limit },
  };
}

const STREAM = ["-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"];

function option(flag: string, value: string | number | null): string[] {
  return value === null ? [] : [flag, String(value)];
}

function promptOf({ command, text, wired }: TurnSpec): string {
  if (command !== null) return `/${wired.commands[command] ?? command} ${text}`.trimEnd();
  return notACommand(text);
}

export function turnInvocation(spec: TurnSpec): Invocation {
  const budget = spec.budgetUsd !== null && isPricedByCli(spec.model) ? spec.budgetUsd : null;
  const servers = loadServers(spec);
  const args = [
    ...STREAM,
    ...servers.args,
    "--include-hook-events",
    ...option("--resume", spec.resume),
    ...option("--model", spec.model),
    ...option("--effort", spec.effort),
    ...option("--max-turns", spec.maxSteps),
    ...option("--max-budget-usd", budget && Math.max(budget, 1e-6).toFixed(6)),
    ...["--setting-sources", "project", "--strict-mcp-config"],
    ...spec.wired.args,
  ];
  return {
    args: withKeyHelper(args, spec.place.home),
    stdin: promptOf(spec),
    env: { ...spec.wired.env, ...servers.env },
  };
}

export function poInvocation(spec: PoSpec): Invocation {
  const args = [
    ...STREAM,
    ...["--model", spec.model, "--json-schema", JSON.stringify(spec.schema), "--max-turns", "4"],
    ...["--tools", "", "--setting-sources", "", "--settings", '{"disableAllHooks":true}'],
    ...["--strict-mcp-config", "--no-session-persistence"],
  ];
  return {
    args: withKeyHelper(args, spec.place.home),
    // The CLI inlines the file behind an `@path`, and the worker wrote part of this text.
    stdin: spec.prompt.replace(/(^|[^\w])@(?=\S)/g, `$1${SAFE_AT}`),
    env: { CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1" },
  };
}

/** An answer may repeat a name such as `@scope/package` as the prompt had to spell it. */
export function withPlainAt(answer: unknown): unknown {
  return answer && JSON.parse(JSON.stringify(answer).replaceAll(SAFE_AT, "@"));
}
