import type { Command } from "./command.ts";
import { shellQuote } from "../system/text.ts";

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

function bash(commands: readonly Completable[]): string {
  const names = commands.map(({ name }) => name).join(" ");
  return `_flowbench() {
  local word=\${COMP_WORDS[COMP_CWORD]} flags= actions= choices=
  case \${COMP_WORDS[1]} in
${cases(commands)}
  esac
  if ((COMP_CWORD == 1)); then choices='${names} --help --version'
  elif [[ $word == -* ]]; then choices=$flags
  elif ((COMP_CWORD == 2)); then choices=$actions
  fi
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _flowbench flowbench`;
}

function zsh(commands: readonly Completable[]): string {
  return `#compdef flowbench
_flowbench() {
  local flags actions
  local -a summaries=(
${commands.map(({ name, summary }) => `    ${shellQuote(`${name}:${summary}`)}`).join("\n")}
  )
  case $words[2] in
${cases(commands)}
  esac
  if ((CURRENT == 2)); then _describe command summaries
  elif [[ $PREFIX == -* ]]; then compadd -- $=flags
  elif ((CURRENT == 3)) && [[ -n $actions ]]; then compadd -- $=actions
  else _files
  fi
}
if [[ $funcstack[1] == _flowbench ]]; then _flowbench "$@"; else compdef _flowbench flowbench; fi`;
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
