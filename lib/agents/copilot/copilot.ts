import { join } from "@std/path";
import { z } from "zod";
import { cachedFolder } from "../../system/cache.ts";
import { pickVariables } from "../../system/environment.ts";
import { BlockedError } from "../../system/errors.ts";
import { jsonText, writeInside, writeJson } from "../../system/files.ts";
import { acpAgent, type Start, type StartSpec } from "../acp/profile.ts";
import type { Agent, Connection, ConnectRequest, Distribution } from "../agent.ts";
import { SKILLS } from "../as_text.ts";
import { installGuard, RULES_VARIABLE } from "../guard.ts";
import { cannotLend } from "../lending.ts";
import { askCli, PLATFORM } from "../locate.ts";
import type { RepoSettingsFile } from "../settings_file.ts";
import { Vault } from "../vault.ts";
import { copilotDialect } from "./dialect.ts";

export const COPILOT: Distribution = {
  program: "copilot",
  npm: { "@github/copilot": "1.0.102" },
  // Each holds the Node.js that it needs.
  binaries: [PLATFORM, PLATFORM.replace("-", "musl-")].map((name) =>
    `@github/copilot-${name}/copilot`
  ),
  // `--version` first unpacks the whole program.
  versionCall: { flag: "--binary-version" },
};

const TOKENS = ["COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"];
const PROVIDER = "COPILOT_PROVIDER_BASE_URL";
const PROVIDER_KEYS = ["COPILOT_PROVIDER_API_KEY", "COPILOT_PROVIDER_BEARER_TOKEN"];

/** The token opens the user's repos too, at these hosts, and one of those has the task's answer. */
const MODEL_PATHS =
  "^/(copilot_internal/(user|managed_settings)|models|v1/messages|chat/completions|responses)$";

/** No other is offered, so a new version cannot add one that reaches the web or the account. */
const WORKER_TOOLS = [
  ...["bash", "read_bash", "write_bash", "stop_bash", "list_bash"],
  ...["view", "create", "edit", "apply_patch", "grep", "rg", "glob", "sql", "update_todo"],
  ...["skill", "task", "read_agent", "list_agents", "write_agent", "tool_search_tool"],
];

const FLAGS = [
  ...["--acp", "--no-auto-update", "--allow-all-tools", "--allow-all-paths", "--allow-all-urls"],
  ...[
    "--disable-builtin-mcps",
    "--no-ask-user",
    "--no-remote-export",
    "--disable-client-telemetry",
  ],
];

function findLogin(): string | null {
  return [PROVIDER, ...TOKENS].find((name) => Deno.env.get(name)) ?? null;
}

function checkLogin(): void {
  if (findLogin() === null) {
    throw new BlockedError(
      "Copilot's stored login cannot be given to a run. Set COPILOT_GITHUB_TOKEN to a token with " +
        `the permission "Copilot Requests", or ${PROVIDER} for a provider of your own.`,
    );
  }
  const helper = "COPILOT_PROVIDER_API_KEY_COMMAND";
  if (Deno.env.get(helper)) throw cannotLend(helper, "Give the key in COPILOT_PROVIDER_API_KEY.");
}

function lendLogin(vault: Vault): Pick<Connection, "env" | "endpoints"> {
  if (findLogin() === PROVIDER) {
    const { COPILOT_PROVIDER_HEADERS: headers = "", ...given } = pickVariables([
      "COPILOT_PROVIDER_*",
    ]);
    const env = vault.standIns(given, PROVIDER_KEYS);
    return {
      env: {
        ...env,
        COPILOT_PROVIDER_HEADERS: vault.headerLines(headers),
        COPILOT_OFFLINE: "true",
      },
    };
  }
  const host = Deno.env.get("COPILOT_GH_HOST") || Deno.env.get("GH_HOST") || "github.com";
  const token = vault.standIn(Deno.env.get(findLogin() ?? TOKENS[0]) ?? "", { paths: MODEL_PATHS });
  return {
    env: { COPILOT_GITHUB_TOKEN: token, COPILOT_GH_HOST: host },
    endpoints: [
      `api.${host}`,
      host === "github.com" ? "api*.githubcopilot.com" : `copilot-api.${host}`,
    ],
  };
}

async function connect({ install, place, scripted, vault }: ConnectRequest): Promise<Connection> {
  // Left to itself, it unpacks 235 MB into each run's home.
  const unpacked = await cachedFolder(
    `tools/copilot-${install.version}-${PLATFORM}`,
    async (folder) => {
      await askCli([install.executable, "--version"], { COPILOT_PKG_CACHE_HOME: folder });
    },
  );
  const guard = { type: "command", command: await installGuard(place.home) };
  writeJson(join(place.home, ".copilot", "settings.json"), {
    memory: false,
    hooks: { PreToolUse: [{ matcher: "Bash|Edit|Write|Read|Grep|Glob", ...guard }] },
  });
  const offline = {
    COPILOT_OFFLINE: "true",
    COPILOT_PROVIDER_TYPE: "anthropic",
    COPILOT_PROVIDER_API_KEY: "rehearsal-dummy-key",
  };
  const { env, endpoints } = scripted === null
    ? lendLogin(vault)
    : { env: { ...offline, [PROVIDER]: scripted } };
  const own = { COPILOT_HOME: join(place.home, ".copilot"), COPILOT_PKG_CACHE_HOME: unpacked };
  return { env: { ...env, ...own }, endpoints, paths: [unpacked] };
}

function start({ place, model, effort, rules, servers }: StartSpec): Start {
  const mcpServers = servers.map(([name, server]) => [name, {
    ...server.url ? { type: "http" } : { args: [] },
    ...JSON.parse(JSON.stringify(server)),
    tools: ["*"],
    // The model's first request must show that the server has connected.
    deferTools: "never",
  }]);
  writeInside(
    place.home,
    ".copilot/mcp-config.json",
    jsonText({ mcpServers: Object.fromEntries(mcpServers) }),
  );
  const tools = rules ? [...WORKER_TOOLS, ...servers.map(([name]) => name)] : ["none"];
  return {
    args: [
      ...FLAGS,
      ...["--model", model],
      ...effort === null ? [] : ["--reasoning-effort", effort],
      `--available-tools=${tools.join(",")}`,
    ],
    env: { [RULES_VARIABLE]: JSON.stringify(rules ?? {}) },
    hasServers: true,
  };
}

/** The work copy is not trusted, so its hooks and its MCP servers do not load. */
const REPO_SETTINGS: RepoSettingsFile[] = [
  ...[".github/copilot/settings.json", ".github/copilot/settings.local.json"]
    .map((path) => ({ path, loaded: z.object({}) })),
  ...[".github/hooks", ".github/mcp.json", ".mcp.json", ".claude/settings.json"].map((path) => ({
    path,
  })),
];

export const copilot: Agent = acpAgent({
  name: "copilot",
  title: "Copilot",
  defaultModel: "claude-sonnet-5.5",
  distribution: COPILOT,
  layout: {
    instructionsFile: "AGENTS.md",
    instructions: [
      "**/{AGENTS,CLAUDE,GEMINI}.md",
      ".claude/rules/**",
      ".github/copilot-instructions.md",
      ".github/instructions/**/*.instructions.md",
    ],
    followsImports: true,
    skills: [".claude/skills", ".github/skills", SKILLS],
    commands: [".claude/commands"],
    subagents: [".claude/agents", ".github/agents"],
    settings: REPO_SETTINGS,
    privateFolders: [".agents/", ".claude/"],
  },
  managed: {
    folders: ["/etc/github-copilot"],
    files: /^(managed-settings|policy\.d\/[^/]+)\.json$/,
    obstacles: () => [],
  },
  subagentFolder: ".claude/agents",
  tools: {
    kinds: {
      skill: ["skill", "skill"],
      task: ["subagent", "agent_type"],
      bash: ["shell", "command"],
      create: ["edit", "path"],
      edit: ["edit", "path"],
      apply_patch: ["edit", ""],
      view: ["read", "path"],
      grep: ["read", ""],
      rg: ["read", ""],
      glob: ["read", ""],
    },
    serverPrefix: (server) => `${server}-`,
    failed: /exit code [1-9]\d*>$/,
    denied: /Denied by preToolUse hook/,
  },
  // A provider of the user's own may have no other model.
  poModelFor: (model) => findLogin() === PROVIDER ? model : "claude-sonnet-5.5",
  dialect: copilotDialect,
  findLogin,
  checkLogin,
  connect,
  start,
});
