import { shellQuote } from "../system/text.ts";
import type { Command } from "./command.ts";
import BASH from "./completions/bash.sh" with { type: "text" };
import ZSH from "./completions/zsh.sh" with { type: "text" };

export interface Completable {
  name: string;
  summary: string;
  command: Command;
}

/**
 * The fixed words that may follow a command, which its usage gives in lower case:
 * `list | fetch NAME`.
 */
function actionsOf({ usage }: Command): string[] {
  return usage.split("|").flatMap((choice) => /^\s*([a-z]+)\b/.exec(choice)?.[1] ?? []);
}

function flagsOf({ flags }: Command): string[] {
  return [...Object.keys(flags), "help"].map((flag) => `--${flag}`);
}

function cases(commands: readonly Completable[]): string {
  return commands.map(({ name, command }) => {
    const flags = flagsOf(command).join(" ");
    const actions = actionsOf(command).join(" ");
    return `    ${name}) flags='${flags}' actions='${actions}' ;;`;
  }).join("\n");
}

function fillIn(script: string, commands: readonly Completable[], list: string): string {
  return script.replace("@CASES@", () => cases(commands)).replace("@COMMANDS@", () => list)
    .trimEnd();
}

function bash(commands: readonly Completable[]): string {
  return fillIn(BASH, commands, commands.map(({ name }) => name).join(" "));
}

function zsh(commands: readonly Completable[]): string {
  const lines = commands.map(({ name, summary }) => `    ${shellQuote(`${name}:${summary}`)}`);
  return fillIn(ZSH, commands, lines.join("\n"));
}

function fish(commands: readonly Completable[]): string {
  return commands.flatMap(({ name, summary, command }) => {
    const within = `complete -c flowbench -n 'test (commandline -opc; echo; echo)[2] = ${name}'`;
    return [
      `complete -c flowbench -n __fish_use_subcommand -f -a ${name} -d ${shellQuote(summary)}`,
      ...actionsOf(command).map((action) => `${within} -a ${action}`),
      ...Object.entries(command.flags).map(([flag, { value, help }]) =>
        `${within} -l ${flag}${value ? " -r" : ""} -d ${shellQuote(help)}`
      ),
    ];
  }).join("\n");
}

export const COMPLETION_SCRIPTS: Record<string, (commands: readonly Completable[]) => string> = {
  bash,
  zsh,
  fish,
};
