import { dirname, join } from "@std/path";
import { type FlowStage, PLACEHOLDER } from "../../bench/config_schema.ts";
import type { PoRecord, TurnRequest } from "../../store/ledger.ts";
import { globMatcher } from "../../system/globs.ts";
import { projectFiles } from "../../workspace/project_files.ts";

/** What the driver says next. */
export interface Prompt {
  source: TurnRequest["source"];
  command: string | null;
  text: string;
}

export interface PromptValues {
  task: string;
  base: string;
  work: string;
}

export const HOLD = "Don't start implementing yet.";
const AFTER_KILL =
  "An earlier session on this was cut off. What it did so far is in this folder. Finish the work.";
const AFTER_LIMIT = "A usage limit cut you off, and is over. Go on from where you were. " +
  "If it cut off a subagent, start that again.";

/** The newest file or folder that matches; if the worker made none, the fixed start of the glob. */
function find(glob: string, work: string): string {
  const matches = globMatcher([glob]);
  const withFolders = (path: string): string[] =>
    path === "." ? [] : [path, ...withFolders(dirname(path))];
  const changed = (path: string): number => Deno.lstatSync(join(work, path)).mtime?.getTime() ?? 0;
  const found = [...new Set(projectFiles(work).flatMap(withFolders))].filter(matches);
  const [newest] = found.sort((a, b) => changed(b) - changed(a));
  const fixedStart = glob.replace(/\/?[^/]*[*?[].*$/, "") || ".";
  return newest ?? fixedStart;
}

export function opening(stage: FlowStage, values: PromptValues): Prompt {
  const text = stage.prompt.replace(
    PLACEHOLDER,
    (_match, kind: "task" | "base" | "find", glob: string) =>
      kind === "find" ? find(glob, values.work) : values[kind],
  );
  return {
    source: stage.prompt.includes("{task}") ? "task" : "flow",
    command: stage.command ?? null,
    text,
  };
}

/** For the fresh agent after a hard kill. It has no context, so it needs the task again. */
export function restart(stage: FlowStage, values: PromptValues): Prompt {
  const first = opening(stage, values);
  const parts = [first.text, first.source === "task" ? "" : values.task, AFTER_KILL];
  return { ...first, source: "restart", text: parts.filter(Boolean).join("\n\n") };
}

/** For the same session, once a usage limit is over. */
export function resumption(stage: FlowStage): Prompt {
  return {
    source: "resume",
    command: null,
    text: stage.design ? `${AFTER_LIMIT}\n\n${HOLD}` : AFTER_LIMIT,
  };
}

/** The answer to a question, or a nudge; `po` is null when the turn ran out of steps. */
export function followUp(stage: FlowStage, po: PoRecord | null): Prompt {
  const answered = po?.kind === "question";
  const nudge = po === null || stage.design ? "go on" : "go on, proceed with the plan";
  const text = answered ? po.reply : nudge;
  // A PO that is only told to hold the worker back does not always do it.
  const held = stage.design && !text.includes(HOLD) ? `${text}\n\n${HOLD}` : text;
  return { source: answered ? "po" : "nudge", command: null, text: held };
}
