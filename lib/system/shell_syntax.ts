// Reads shell scripts, with a parser of Bash. Codex's guard uses this file too, under Node.js.

import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";

/** One call of a program. */
export interface SimpleCommand {
  /** The assignments before its name, as they are written. */
  variables: string[];
  /** Its name and arguments, without their quotes. */
  words: string[];
  /** The files that it sends output to. */
  writes: string[];
  /** As it is written from its name on, less any here-document. */
  text: string;
  /** Where it stands in the script, with its variables. */
  start: number;
  end: number;
  /** The operator that joins it to the next command of its list. */
  then?: "&&" | "||";
}

const WRITING = [">", ">>", ">|", "&>", "&>>"];

function simpleCommand(node: Command, script: string, then: SimpleCommand["then"]): SimpleCommand {
  const words = [...node.name ? [node.name] : [], ...node.args];
  const redirects = node.redirects.filter((redirect) => redirect.type === "Redirect");
  const written = [...words, ...redirects].sort((a, b) => a.pos - b.pos)
    .map((part) => part.type === "Redirect" ? script.slice(part.pos, part.end) : part.text);
  return {
    variables: node.prefix.flatMap((part) => part.type === "Assignment" ? [part.text] : []),
    words: words.map((word) => word.type === "Word" ? word.value : word.text),
    writes: redirects.flatMap(({ operator, target }) =>
      target && WRITING.includes(operator) ? [target.value] : []
    ),
    text: written.join(" "),
    start: node.pos,
    end: node.end,
    then,
  };
}

/** Every command in the order that it is written, also those inside `$(…)`, loops and functions. */
export function simpleCommands(script: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  function visit(node: SyntaxNode, source: string, then?: SimpleCommand["then"]): void {
    if (node.type === "Command" && node.name) commands.push(simpleCommand(node, source, then));
    if (node.type === "AndOr") {
      node.commands.forEach((step, index) => visit(step, source, node.operators[index]));
    } else {
      // A script in backticks has its own text, once its escapes are taken out.
      const inner = node.type === "Script" && node.source || source;
      forEachChild(node, (child) => visit(child, inner));
    }
  }
  visit(parse(script), script);
  return commands;
}

export function hasSyntaxError(script: string): boolean {
  return Boolean(parse(script).errors?.length);
}

/** The command, if the script is nothing but one call. Arguments can then be added at its end. */
export function soleCommand(script: string): SimpleCommand | null {
  const line = script.trim();
  const [{ command: node } = { command: null }] = parse(line).commands;
  if (node?.type !== "Command" || node.end < line.length || node.redirects.length > 0) return null;
  return simpleCommand(node, line, undefined);
}

/** The script, cut at each `&&` that is not quoted or in brackets. */
export function andSteps(script: string): string[] {
  const steps = [];
  let start = 0;
  for (const { command: list } of parse(script).commands) {
    if (list.type !== "AndOr") continue;
    for (const [index, next] of list.commands.slice(1).entries()) {
      if (list.operators[index] !== "&&") continue;
      steps.push(script.slice(start, list.commands[index].end));
      start = next.pos;
    }
  }
  return [...steps, script.slice(start)].map((step) => step.trim());
}
