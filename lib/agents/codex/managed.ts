import type { ManagedSource } from "../agent.ts";

export const MANAGED: ManagedSource = {
  folders: ["/etc/codex"],
  files: /^(config|managed_config|requirements)\.toml$/,
  obstacles(settings): (string | false)[] {
    const forbids = (key: string, value: string): string | false => {
      const allowed = settings[key];
      return Array.isArray(allowed) && !allowed.includes(value) &&
        `${key} lacks "${value}", which a run needs`;
    };
    return [
      forbids("allowed_sandbox_modes", "danger-full-access"),
      forbids("allowed_approval_policies", "never"),
      !!settings.allow_managed_hooks_only &&
      "allow_managed_hooks_only stops the hook that applies the shell's rules",
    ];
  },
};
