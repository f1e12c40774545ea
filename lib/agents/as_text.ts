// For an agent that gets a typed skill or command as plain text.

import { join, relative } from "@std/path";
import { skillsIn } from "../packs/contents.ts";
import type { TurnSpec, Wired, WireRequest } from "./agent.ts";
import { copySkills, packPrompts, readPrompt } from "./pack_files.ts";

export const SKILLS = ".agents/skills";

/** Stands for a session that the agent cannot resume, so each turn repeats the conversation. */
export const REPLAYED = "(replayed)";

/** Copies the packs' skills to where most agents look. `folders` hold more that a flow may type. */
export function wireAsText(
  request: WireRequest,
  folders: readonly string[] = [],
): Pick<Wired, "commands" | "expansions"> {
  const { work } = request;
  copySkills(request, join(work, SKILLS));
  const skills = [...folders, SKILLS].flatMap((folder) => skillsIn(join(work, folder)));
  const expansions = Object.fromEntries([
    ...skills.map(({ name, folder }) => {
      const { body } = readPrompt(join(folder, "SKILL.md"));
      return [name, `${body}\n\nThe files of this skill are in ${relative(work, folder)}/.`];
    }),
    ...packPrompts(request, "commands").map(([name, { body }]) => [name, body]),
  ]);
  const commands = Object.fromEntries(Object.keys(expansions).map((name) => [name, name]));
  return { commands, expansions };
}

function expand({ command, text }: Pick<TurnSpec, "command" | "text">, wired: Wired): string {
  if (command === null) return text;
  const body = wired.expansions?.[command] ?? `/${command}`;
  return body.includes("$ARGUMENTS")
    ? body.replaceAll("$ARGUMENTS", () => text)
    : `${body}\n\n${text}`.trimEnd();
}

export function promptAsText(spec: TurnSpec): string {
  const { history, wired, resume } = spec;
  if (resume !== REPLAYED) return expand(spec, wired);
  const turns = history.map((turn) =>
    `<user>\n${expand(turn, wired)}\n</user>\n<you>\n${turn.answer}\n</you>\n`
  );
  return `The conversation so far:\n\n${turns.join("")}\n` +
    `The user's next message:\n\n${expand(spec, wired)}`;
}

/** An answer such as "/pay must keep working" would be taken for a slash command. */
export function notACommand(text: string): string {
  return /^\s*\//.test(text) ? `Note: ${text}` : text;
}
