// deno-lint-ignore-file no-explicit-any
import type { ManagedRun, ManagedSource } from "../agent.ts";
import { coversWholeTool } from "./permissions.ts";
import { choosesProvider } from "./providers.ts";

/** Without one of these, no worker can do a task or follow a pack. */
const NEEDED_TOOLS = /^(Bash|Read|Edit|Write|Skill|Agent|Task|\*)(\(|$)/;

function permissionObstacles(settings: any, { shell, sandboxed }: ManagedRun): (string | false)[] {
  const { permissions = {} } = settings;
  const blocked = [permissions.deny, permissions.ask].flat()
    .filter((rule) => NEEDED_TOOLS.test(rule) && coversWholeTool(rule));
  return [
    !!settings.allowManagedPermissionRulesOnly &&
    "allowManagedPermissionRulesOnly makes the CLI ignore the run's own allow and deny rules",
    shell === "open" && permissions.disableBypassPermissionsMode === "disable" &&
    "disableBypassPermissionsMode forbids an open shell, so use --shell listed",
    blocked.length > 0 && `permissions refuse, or ask before, every use of ${blocked.join(", ")}`,
    sandboxed && !!settings.sandbox?.enabled &&
    "sandbox.enabled starts a sandbox that cannot work inside flowbench's",
  ];
}

function packObstacles(settings: any, { packs }: ManagedRun): (string | false)[] {
  const stopsHooks = ["disableAllHooks", "allowManagedHooksOnly"].find((key) => settings[key]);
  const pluginsOnly = settings.strictPluginOnlyCustomization;
  const skillsInPluginsOnly = Array.isArray(pluginsOnly)
    ? pluginsOnly.includes("skills")
    : !!pluginsOnly;
  return packs.flatMap(({ name, hooks, wiring }) => [
    !!stopsHooks && Object.keys(hooks).length > 0 && `${stopsHooks} stops the hooks of ${name}`,
    wiring === "plugin" && !!settings.disableSideloadFlags &&
    `disableSideloadFlags keeps out the plugin ${name}`,
    wiring === "project" && skillsInPluginsOnly &&
    `strictPluginOnlyCustomization keeps out the skills of ${name}`,
  ]);
}

export const MANAGED: ManagedSource = {
  folders: ["/etc/claude-code", "/Library/Application Support/ClaudeCode"],
  files:
    /^(managed-settings\.json|managed-settings\.d\/[^/]+\.json|managed-mcp\.json|CLAUDE\.md|\.claude\/.+\.md)$/,
  obstacles(settings: any, run): (string | false)[] {
    const endpoint = Object.keys(settings.env ?? {}).find(choosesProvider);
    return [
      ...permissionObstacles(settings, run),
      ...packObstacles(settings, run),
      "mcpServers" in settings &&
      "with managed-mcp.json, the CLI refuses to start without its MCP servers",
      run.rehearsal && !!endpoint && `env.${endpoint} would send a rehearsal to a real model`,
    ];
  },
};
