import { EXIT } from "../lib/system/errors.ts";
import type { Command } from "../lib/ui/command.ts";
import { print } from "../lib/ui/print.ts";

import SKILL from "../skills/flowbench/SKILL.md" with { type: "text" };

export const command: Command = {
  usage: "",
  details:
    "Prints a skill that teaches your agent to drive flowbench, and to ask before it spends.\n" +
    "For Claude Code, save it as ~/.claude/skills/flowbench/SKILL.md.",
  positionals: [0, 0],
  flags: {},
  run(): Promise<number> {
    print(SKILL.trimEnd());
    return Promise.resolve(EXIT.done);
  },
};
