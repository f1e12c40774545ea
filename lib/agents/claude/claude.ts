import { parseLine } from "../../system/lines.ts";
import { REDACTED, type Redactor } from "../../system/secrets.ts";
import type { Agent, Distribution, Install } from "../agent.ts";
import { askCli, PLATFORM } from "../locate.ts";
import { modelBehind } from "./aliases.ts";
import { checkLogin } from "./check_login.ts";
import { poInvocation, turnInvocation } from "./command_line.ts";
import { connect } from "./connect.ts";
import { claudeDialect } from "./dialect.ts";
import { LAYOUT } from "./layout.ts";
import { loadPlugin } from "./load_plugin.ts";
import { findLogin } from "./login.ts";
import { MANAGED } from "./managed.ts";
import { createParser, FRAGMENT } from "./parser.ts";
import { REPO_SETTINGS } from "./repo_settings.ts";
import { createSideReader } from "./usage.ts";
import { wire } from "./wire.ts";

const TEXT_FIELDS = ["text", "partial_json", "thinking"];

/**
 * A model that repeats a credential streams it in pieces, so a block's pieces are held until it is
 * whole.
 */
function createScrubber(redactor: Redactor): (line: string | null) => string[] {
  let held: string[] = [];
  const release = (): string[] => {
    const lines = held;
    held = [];
    const pieces = lines.map(parseLine);
    const whole = pieces.flatMap((piece) =>
      TEXT_FIELDS.map((field) => piece?.event.delta?.[field] ?? "")
    ).join("");
    if (!redactor.finds(whole)) return lines;
    return pieces.filter(Boolean).map((piece) => {
      for (const field of TEXT_FIELDS) {
        if (piece.event.delta?.[field]) piece.event.delta[field] = REDACTED;
      }
      return JSON.stringify(piece);
    });
  };
  return (line) => {
    if (line === null) return release();
    if (line.startsWith(`${FRAGMENT}delta`)) {
      held.push(line);
      return [];
    }
    // A subagent's lines can fall between the pieces.
    const endsBlock = line.startsWith('{"type":"stream_event"') ||
      line.includes('"parent_tool_use_id":null');
    return endsBlock ? [...release(), line] : [line];
  };
}

/** The CLI only warns of an unknown effort, and would run the whole campaign at its default. */
async function effortsInPlaceOf(
  effort: string,
  { executable }: Install,
): Promise<string[] | null> {
  const { output } = await askCli([executable, "--effort", effort, "--version"]);
  return /Unknown --effort value.*Valid values: ([\w, ]+)/.exec(output)?.[1].split(", ") ?? null;
}

export const PINNED_VERSION = "2.1.358";

export function distribution(version: string = PINNED_VERSION): Distribution {
  return {
    program: "claude",
    npm: { "@anthropic-ai/claude-code": version },
    binaries: [PLATFORM, `${PLATFORM}-musl`].map((name) =>
      `@anthropic-ai/claude-code-${name}/claude`
    ),
  };
}

export const claude: Agent & Required<Pick<Agent, "unsupportedParts">> & {
  loadPlugin: typeof loadPlugin;
} = {
  name: "claude",
  title: "Claude Code",
  defaultModel: "claude-sonnet-5-5",
  layout: { ...LAYOUT, settings: REPO_SETTINGS },
  managed: MANAGED,
  honours: ["mcp"],
  dialect: claudeDialect,
  distribution: distribution(),
  effortsInPlaceOf,
  modelBehind,
  findLogin,
  checkLogin,
  loadPlugin,
  // The CLI starts a plugin's monitors only in a session with a person at it.
  unsupportedParts: ({ wiring, pluginOnly }) =>
    pluginOnly.filter((part) => wiring === "project" || part === "extra:monitors"),
  wire,
  connect,
  turn: turnInvocation,
  po: poInvocation,
  createParser,
  createSideReader,
  createScrubber,
};
