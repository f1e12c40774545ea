import type { WireRequest } from "./agent.ts";

/**
 * Claude Code runs commands like these inside the work copy unasked.
 * The other CLIs must be no worse off.
 */
const UNASKED = [
  ...[
    "cd",
    "pwd",
    "echo",
    "printf",
    "true",
    "false",
    "test",
    "[",
    "exit",
    "sleep",
    "date",
    "which",
  ],
  ...[
    "find",
    "rg",
    "sed",
    "nl",
    "sort",
    "uniq",
    "cut",
    "tr",
    "diff",
    "stat",
    "file",
    "basename",
    "dirname",
  ],
  ...[
    "git show",
    "git branch",
    "git rev-parse",
    "git ls-files",
    "git grep",
    "git blame",
    "git merge-base",
  ],
  ...["touch", "cp", "mv", "rm", "rmdir"],
];

/** Patterns for one simple command, in which `*` matches anything. A refusal wins. */
export interface ShellRules {
  allow: string[];
  deny: string[];
}

function patterns(command: string): string[] {
  return command.includes("*") ? [command] : [command, `${command} *`];
}

export function shellRules({ shell, allow, deny, config }: WireRequest): ShellRules {
  const unasked = UNASKED.filter((command) => !config.disallow?.includes(command));
  return {
    allow: shell === "open" ? ["*"] : [...new Set([...unasked, ...allow])].flatMap(patterns),
    deny: [...deny.commands.flatMap(patterns), ...deny.folders.map((folder) => `*${folder}*`)],
  };
}
