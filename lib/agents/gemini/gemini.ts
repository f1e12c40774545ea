import { join } from "@std/path";
import { parse as parseJsonc } from "@std/jsonc";
import { parse as parseDotenv } from "dotenv";
import { z } from "zod";
import { type Environment, pickVariables } from "../../system/environment.ts";
import { BlockedError } from "../../system/errors.ts";
import { clearWay, exists, jsonText, writeInside } from "../../system/files.ts";
import { homeFolder } from "../../system/places.ts";
import { readUserText } from "../../system/user_text.ts";
import { acpAgent, type Rules, type Start, type StartSpec } from "../acp/profile.ts";
import type { Agent, Connection, ConnectRequest, Distribution } from "../agent.ts";
import { SKILLS } from "../as_text.ts";
import type { Borrower } from "../clouds/cloud.ts";
import { lendGoogle } from "../clouds/google.ts";
import { cannotLend } from "../lending.ts";
import { withNode } from "../locate.ts";
import { ifValid } from "../settings_file.ts";
import { geminiDialect } from "./dialect.ts";

export const GEMINI: Distribution = {
  program: "gemini",
  npm: { "@google/gemini-cli": "0.72.0" },
  binaries: ["@google/gemini-cli/bundle/gemini.js"],
  versionCall: { env: { GEMINI_CLI_NO_RELAUNCH: "true" } },
  complete: withNode,
};

const DEFAULT_MODEL = "gemini-3.1-pro-preview";
const EFFORTS = ["minimal", "low", "medium", "high"];
const HOST = "generativelanguage.googleapis.com";
const SUBAGENTS = ".gemini/agents";
const KEYS = ["GEMINI_API_KEY", "GOOGLE_API_KEY"];
const PASSED_ON = [
  ...KEYS,
  "GOOGLE_GEMINI_BASE_URL",
  "GOOGLE_GENAI_API_VERSION",
  "GEMINI_API_KEY_AUTH_MECHANISM",
];

function loginType(env: Environment): string {
  return env.GOOGLE_GENAI_USE_VERTEXAI === "true" ? "vertex-ai" : "gemini-api-key";
}

/** The variables that the user's own CLI has, and the kind of login that it uses. */
function userLogin(): { user: Environment; type: string } {
  const home = Deno.env.get("GEMINI_CLI_HOME") || homeFolder();
  const [saved, ofHome, settings] = [".gemini/.env", ".env", ".gemini/settings.json"]
    .map((name) => exists(join(home, name)) ? readUserText(join(home, name)) : null);
  const user = { ...parseDotenv(saved ?? ofHome ?? ""), ...Deno.env.toObject() };
  try {
    const { security } = Object(parseJsonc(settings?.trim() || "{}"));
    return { user, type: security?.auth?.selectedType ?? loginType(user) };
  } catch {
    throw new BlockedError(
      `${home}/.gemini/settings.json is not JSON. Fix it: it names the login.`,
    );
  }
}

function findLogin(): string | null {
  const { user, type } = userLogin();
  if (type === "vertex-ai") return "Vertex AI";
  return type === "gemini-api-key" && user.GEMINI_API_KEY ? "GEMINI_API_KEY" : null;
}

function checkLogin(): void {
  const { type } = userLogin();
  if (["vertex-ai", "gemini-api-key"].includes(type)) return;
  throw cannotLend(
    `"${type}" in Gemini's settings.json`,
    "Choose an API key or Vertex AI with /auth.",
  );
}

function lendLogin(borrower: Omit<Borrower, "user">): Connection {
  const { vault } = borrower;
  const { user, type } = userLogin();
  const headers = (user.GEMINI_CLI_CUSTOM_HEADERS ?? "").replace(/,\s*(?=[^,:]+:)/g, "\n");
  const env = {
    ...vault.standIns(pickVariables(PASSED_ON, user), KEYS),
    GEMINI_CLI_CUSTOM_HEADERS: vault.headerLines(headers).replaceAll("\n", ","),
  };
  if (type !== "vertex-ai") {
    return { env, paths: [], endpoints: [user.GOOGLE_GEMINI_BASE_URL || HOST] };
  }
  const cloud = lendGoogle({ ...borrower, user }, { signs: !user.GOOGLE_API_KEY });
  return { ...cloud, env: { ...env, ...cloud.env, GOOGLE_GENAI_USE_VERTEXAI: "true" } };
}

function connect(
  { place: { home }, scripted, vault, redactor }: ConnectRequest,
): Connection {
  const login = scripted === null ? lendLogin({ home, vault, redactor }) : {
    env: { GEMINI_API_KEY: "rehearsal-dummy-key", GOOGLE_GEMINI_BASE_URL: scripted },
    paths: [],
  };
  const own = {
    GEMINI_CLI_HOME: home,
    GEMINI_CLI_TRUST_WORKSPACE: "true",
    GEMINI_CLI_NO_RELAUNCH: "true",
  };
  return { ...login, env: { ...login.env, ...own } };
}

/** Its hooks do not see the main conversation's tools. The highest priority that matches holds. */
function policy({ allow, deny }: Rules): string {
  const shell = (decision: string, priority: number) => (pattern: string): object => {
    // It is matched against the call's arguments, as JSON.
    const literal = (text: string): string =>
      JSON.stringify(text).slice(1, -1).replace(/[^\w ]/g, "\\$&");
    const commandRegex = `${pattern.split("*").map(literal).join(".*")}"`;
    return {
      toolName: "run_shell_command",
      commandRegex,
      decision,
      priority,
      allowRedirection: true,
    };
  };
  const rules = [
    { toolName: ["web_fetch", "google_web_search"], decision: "deny", priority: 900 },
    ...allow.includes("*") ? [] : [shell("deny", 100)("*"), ...allow.map(shell("allow", 200))],
    ...deny.map(shell("deny", 300)),
  ];
  // JSON's values are TOML's too.
  return rules.flatMap((
    rule,
  ) => [
    "[[rule]]",
    ...Object.entries(rule).map(([key, value]) => `${key} = ${JSON.stringify(value)}`),
  ]).join("\n");
}

function start({ place: { work, home, tmp, env }, model, effort, rules }: StartSpec): Start {
  const unignored = ".gemini/unignored";
  // The first .env that it finds, from the work copy upward, could change its address or its prompt.
  writeInside(work, ".gemini/.env", "");
  // Its tools refuse a file that git ignores, as the packs' files are.
  writeInside(work, unignored, "!/.agents/\n!/.agents/**\n");
  // In a project, a subagent loads only once a person has agreed to it.
  Deno.symlinkSync(join(work, SUBAGENTS), clearWay(home, SUBAGENTS));
  if (rules) writeInside(home, ".gemini/policies/flowbench.toml", policy(rules));
  const thinking = {
    generateContentConfig: { thinkingConfig: { thinkingLevel: effort?.toUpperCase() } },
  };
  const ofWorker = {
    context: {
      fileName: ["GEMINI.md", "AGENTS.md"],
      includeDirectories: [tmp, join(home, ".flowbench", "packs")].filter(exists),
      fileFiltering: { customIgnoreFilePaths: [unignored] },
    },
    modelConfigs: { customOverrides: effort ? [{ match: { model }, modelConfig: thinking }] : [] },
  };
  const ofPo = {
    context: { fileName: "none", memoryBoundaryMarkers: [] },
    tools: { core: [] },
    skills: { enabled: false },
    experimental: { enableAgents: false },
  };
  const settings = {
    security: { auth: { selectedType: loginType(env) } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    ...rules ? ofWorker : ofPo,
  };
  writeInside(home, ".gemini/settings.json", jsonText(settings));
  // In any other mode, a subagent is refused its tools.
  const args = ["--acp", "--model", model, "--approval-mode", "yolo"];
  return { args, forgetsOnCancel: true };
}

export const gemini: Agent = acpAgent({
  name: "gemini",
  title: "Gemini CLI",
  defaultModel: DEFAULT_MODEL,
  distribution: GEMINI,
  layout: {
    instructionsFile: "AGENTS.md",
    instructions: ["**/{AGENTS,GEMINI}.md"],
    followsImports: true,
    skills: [".gemini/skills", SKILLS],
    subagents: [SUBAGENTS],
    settings: [
      {
        path: ".gemini/settings.json",
        loaded: z.object({ hooks: ifValid(z.looseObject({})) }),
        servers: { key: "mcpServers", read: (table) => table },
      },
      { path: ".gemini/.env" },
    ],
    privateFolders: [".agents/", ".gemini/"],
  },
  managed: {
    folders: ["/etc/gemini-cli", "/Library/Application Support/GeminiCli"],
    files: /^(settings\.json|system-defaults\.json|policies\/.+\.toml)$/,
    obstacles: ({ security, admin }) => [
      !!(Object(security).disableYoloMode || Object(admin).secureModeEnabled) &&
      "they forbid the approval mode yolo, which a run needs",
    ],
  },
  subagentFolder: SUBAGENTS,
  tools: {
    kinds: {
      activate_skill: ["skill", "name"],
      invoke_agent: ["subagent", "agent_name"],
      run_shell_command: ["shell", "command"],
      write_file: ["edit", "file_path"],
      replace: ["edit", "file_path"],
      read_file: ["read", "file_path"],
      grep_search: ["read", ""],
      glob: ["read", ""],
      list_directory: ["read", ""],
    },
    serverPrefix: (server) => `mcp_${server}_`,
    failed: /^(Exit Code: [1-9]|Signal: \w)/m,
    denied: /denied by policy|Path not in workspace/,
  },
  effortsInPlaceOf: (effort) => Promise.resolve(EFFORTS.includes(effort) ? null : EFFORTS),
  dialect: geminiDialect,
  findLogin,
  checkLogin,
  connect,
  start,
});
