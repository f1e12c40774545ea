import { EXIT, UsageError } from "../lib/system/errors.ts";
import { unknownName } from "../lib/system/suggest.ts";
import type { Args, Command, CommandTable } from "../lib/ui/command.ts";
import { COMPLETION_SCRIPTS } from "../lib/ui/completions.ts";
import { print } from "../lib/ui/print.ts";

/** It is handed the table of commands, since that table imports this file. */
export function completionsCommand(table: CommandTable): Command {
  return {
    usage: "bash | zsh | fish",
    details: `Prints a completion script. Load it from your shell's start-up file:
  bash, zsh  eval "$(flowbench completions bash)", or zsh after compinit
  fish       flowbench completions fish | source`,
    positionals: [1, 1],
    flags: {},
    async run({ positionals: [shell] }: Args): Promise<number> {
      const shells = Object.keys(COMPLETION_SCRIPTS);
      if (!shells.includes(shell)) throw new UsageError(unknownName("shell", shell, shells));
      const commands = Object.entries(table).map(async ([name, { summary, load }]) => {
        const { command } = await load();
        return { name, summary, command };
      });
      print(COMPLETION_SCRIPTS[shell](await Promise.all(commands)));
      return EXIT.done;
    },
  };
}
