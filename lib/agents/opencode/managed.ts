// deno-lint-ignore-file no-explicit-any
import type { ManagedSource } from "../agent.ts";

/** Without one of these, no worker can do a task or follow a pack. */
const NEEDED_TOOLS = ["*", "bash", "read", "edit", "skill", "task"];

export const MANAGED: ManagedSource = {
  folders: ["/etc/opencode", "/Library/Application Support/opencode"],
  files: /^opencode\.jsonc?$/,
  obstacles({ permission = {}, provider = {} }: any, { rehearsal }): (string | false)[] {
    const rules = typeof permission === "string" ? { "*": permission } : permission;
    const blocked = NEEDED_TOOLS.filter((tool) => (rules[tool]?.["*"] ?? rules[tool]) === "deny");
    return [
      blocked.length > 0 && `permission refuses ${blocked.join(", ")}`,
      rehearsal && !!provider.anthropic?.options?.baseURL &&
      "provider.anthropic would send a rehearsal to a real model",
    ];
  },
};
