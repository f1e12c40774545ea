// What drafting has paid for, so that a stopped or a second command does not pay for it again.

import { join } from "@std/path";
import type { Task } from "../../bench/task.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import type { Asker, Question, Reply } from "../../run/questions/asker.ts";
import { outPath } from "../../store/out_folder.ts";
import { readStored } from "../../store/stored_json.ts";
import { exists, remove, writeAtomic, writeJson } from "../../system/files.ts";
import { hashValue } from "../../system/hash.ts";
import type { Draft } from "./draft_question.ts";

export interface Texts {
  prompt: string;
  brief: string;
}

/** A rehearsal is free, and keeps no record. */
export class DraftRecord {
  #folder: string | null;

  constructor({ out, rehearsal }: Campaign, private asker: Asker) {
    this.#folder = rehearsal ? null : join(outPath(out, "drafts"), ".paid");
  }

  /** Whether this agent and model wrote these texts for the task's oracle as it is. */
  hasWritten(task: Task, texts: Texts): boolean {
    const path = this.#path(task, [task.hashes.oracle, texts]);
    return path !== null && exists(path);
  }

  /** Call it before the texts are in place. */
  noteWritten(task: Task, texts: Texts): void {
    const path = this.#path(task, [task.hashes.oracle, texts]);
    if (path) writeAtomic(path, "");
  }

  /** The stored answer, if a stopped command left one. */
  async ask(task: Task, question: Question<Draft>): Promise<Reply<Draft>> {
    const path = this.#path(task, question.prompt, "answers");
    const earlier = path && readStored(path, question.schema);
    if (earlier) return { answer: earlier, usd: 0 };
    const reply = await this.asker.ask(question);
    if (path && reply.answer) writeJson(path, reply.answer);
    return reply;
  }

  /** Once the tries at a task are over, asking again is a wish for a new answer. */
  forgetAnswers({ name }: Task): void {
    if (this.#folder) remove(join(this.#folder, name, "answers"));
  }

  #path({ name }: Task, content: unknown, part = ""): string | null {
    const { agent, model } = this.asker.role;
    return this.#folder && join(this.#folder, name, part, hashValue([agent.name, model, content]));
  }
}
