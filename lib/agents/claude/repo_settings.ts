import { z } from "zod";
import type { HookEvent } from "../../store/agent_event.ts";
import { hooksSchema } from "../../packs/contents.ts";
import type { Pack } from "../../packs/pack.ts";
import { hashValue } from "../../system/hash.ts";
import { entriesWhere, ifValid, type RepoSettingsFile } from "../settings_file.ts";
import { coversWholeTool } from "./permissions.ts";

/** These choose the CLI's login, endpoint, model or behaviour, or the run's own folders. */
const OUR_VARIABLES = [
  /^(ANTHROPIC|CLAUDE|AWS|GOOGLE|GCLOUD|CLOUDSDK|CLOUD_ML|VERTEX|OTEL)/,
  /^(PATH|HOME|TMPDIR|SHELL|IS_SANDBOX|MAX_THINKING_TOKENS|NODE_EXTRA_CA_CERTS)$/,
  /^DISABLE_(PROMPT_CACHING|COMPACT|AUTO_COMPACT|AUTOUPDATER)/,
  /^(HTTPS?|ALL|NO)_PROXY$/i,
];

/** A rule about one command or path is the repo's business. One about a whole tool is ours. */
const narrowRules = ifValid(
  z.array(z.string()).transform((rules) => rules.filter((rule) => !coversWholeTool(rule))),
);

/** What is loaded is named, so that a new key of the CLI cannot reach the set-up. */
const loaded = z.object({
  $schema: ifValid(z.string()),
  hooks: ifValid(hooksSchema),
  env: entriesWhere((name) => !OUR_VARIABLES.some((pattern) => pattern.test(name))),
  permissions: ifValid(z.object({ allow: narrowRules, deny: narrowRules })),
  attribution: ifValid(z.object({ commit: ifValid(z.string()), pr: ifValid(z.string()) })),
  includeCoAuthoredBy: ifValid(z.boolean()),
  includeGitInstructions: ifValid(z.boolean()),
  respectGitignore: ifValid(z.boolean()),
  claudeMdExcludes: ifValid(z.array(z.string())),
  outputStyle: ifValid(z.string()),
  language: ifValid(z.string()),
});

/** `disableAllHooks` would silence the packs' hooks too, so it is applied to the repo's alone. */
function withoutDisabledHooks(settings: unknown): unknown {
  const { disableAllHooks, hooks: _hooks, ...rest } = settings as Record<string, unknown>;
  return disableAllHooks ? rest : settings;
}

export const REPO_SETTINGS: RepoSettingsFile[] = [
  { path: ".claude/settings.json", loaded: z.preprocess(withoutDisabledHooks, loaded) },
  { path: ".claude/settings.local.json" },
  { path: ".mcp.json" },
];

const REPO_HOOK = "(a hook of this repo)";

/**
 * The CLI does not say whose hook ran.
 * Where a pack has hooks for the same event, the repo's say so on stderr.
 * They say it first, since a hook may time out.
 */
export function markRepoHooks(hooks: Pack["hooks"], packs: readonly Pack[]): Pack["hooks"] {
  return Object.fromEntries(
    Object.entries(hooks).map(([event, groups]) => {
      const theirs = packs.flatMap((pack) => pack.hooks[event] ?? []).map(hashValue);
      if (theirs.length === 0) return [event, groups];
      // An installer may add a hook that the repo already has from it.
      const own = groups.filter((group) => !theirs.includes(hashValue(group)));
      return [event, own.map((group) => ({ ...group, hooks: group.hooks.map(marked) }))];
    }),
  );
}

function marked<Hook extends { command?: string; args?: unknown }>(hook: Hook): Hook {
  if (hook.command === undefined) return hook;
  const mark = `echo '${REPO_HOOK}' >&2; `;
  if (!Array.isArray(hook.args)) return { ...hook, command: mark + hook.command };
  // With `args`, the CLI starts the command without a shell.
  return {
    ...hook,
    command: "sh",
    args: ["-c", `${mark}exec "$@"`, "sh", hook.command, ...hook.args],
  };
}

export function isPackHook({ event, output }: HookEvent, packs: readonly Pack[]): boolean {
  return packs.some(({ hooks }) => hooks[event]?.length) && !output.includes(REPO_HOOK);
}
