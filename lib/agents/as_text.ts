// For an agent that gets a typed skill or command as plain text.

import { join, relative } from "@std/path";
import { markdownIn, skillsIn } from "../packs/contents.ts";
import type { RepoLayout, TurnSpec, Wired, WireRequest } from "./agent.ts";
import { copySkills, packPrompts, readPrompt } from "./pack_files.ts";

export const SKILLS = ".agents/skills";

/** Stands for a session that the agent cannot resume, so each turn repeats the conversation. */
export const REPLAYED = "(replayed)";

/** Copies the packs' skills to where most agents look. A flow may type the repo's own too. */
export function wireAsText(
  request: WireRequest,
  layout: RepoLayout,
): Pick<Wired, "commands" | "expansions"> {
  const { work } = request;
  copySkills(request, join(work, SKILLS));
  const inWork = (folders: string[] = []): string[] => folders.map((folder) => join(work, folder));
  const skills = inWork([...layout.skills ?? [], SKILLS]).flatMap((folder) => skillsIn(folder));
  const expansions = Object.fromEntries([
    ...Object.entries(markdownIn(...inWork(layout.commands))).map((
      [name, file],
    ) => [name, readPrompt(file).body]),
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
