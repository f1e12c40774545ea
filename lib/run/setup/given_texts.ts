// The check for answers in reach, over all that a config brings to a task.

import { basename, join } from "@std/path";
import { PLAIN_PROMPT } from "../../bench/config.ts";
import { textOfFile } from "../../packs/own_files.ts";
import type { Pack } from "../../packs/pack.ts";
import { packFiles } from "../../packs/source.ts";
import { answerInTexts, GivenText } from "../../workspace/answers_in_text.ts";
import type { SetupRequest } from "./request.ts";

const ofPacks = new Map<string, GivenText[]>();

function packTexts({ name, folder, setupFiles }: Pack): GivenText[] {
  const key = `${name} ${folder}`;
  const texts = ofPacks.get(key) ?? [
    ...packFiles(folder, (path) => basename(path) === "node_modules")
      .map((path) => ({ path, text: textOfFile(join(folder, path)) })),
    ...setupFiles,
  ].flatMap(({ path, text }) => text ? new GivenText(`${path} of pack ${name}`, text, false) : []);
  ofPacks.set(key, texts);
  return texts;
}

/** How the config's instructions, prompts or packs give the task away, if they do. */
export function answerInConfig(
  { task, config, packs }: Pick<SetupRequest, "task" | "config" | "packs">,
): Promise<string | undefined> {
  const prompts = config.flow.map(({ prompt }) => prompt).filter((text) => text !== PLAIN_PROMPT);
  return answerInTexts(task, [
    ...config.instructions
      ? [new GivenText("the instruction file", config.instructions, true)]
      : [],
    ...prompts.map((prompt) => new GivenText("a prompt of the flow", prompt, false)),
    ...packs.flatMap(packTexts),
  ]);
}
