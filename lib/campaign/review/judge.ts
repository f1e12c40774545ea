import type { Asker, Question } from "../../run/questions/asker.ts";
import { type Opinion, opinionSchema, type StoredReview } from "../../store/stored_review.ts";
import { BlockedError } from "../../system/errors.ts";
import { hashValue } from "../../system/hash.ts";
import { announce } from "../../system/progress.ts";
import { judgePrompt, type Match } from "./prompt.ts";

export interface Ruling {
  /** `tie` also if the answer flipped with the order. */
  preferred: "first" | "second" | "tie";
  /** With `first` shown as A, and then as B. */
  reasons: string[];
}

/** A match, and the side that a rehearsal's scripted judge picks. */
export interface ScriptedMatch extends Match {
  task: string;
  rehearsed: "first" | "second";
}

const TRIES = 2;

/** Shows a model each match in both orders. An answer that is stored is not paid for again. */
export class Judge {
  readonly agent: string;
  /** The model itself where an alias was given, since an alias moves on. */
  readonly model: string;

  constructor(
    private asker: Pick<Asker, "role" | "ask">,
    readonly rubric: string,
    private stored: StoredReview,
  ) {
    const { agent, model } = asker.role;
    this.agent = agent.name;
    this.model = agent.modelBehind?.(model) ?? model;
  }

  /** What ruling on these matches would still cost money for. */
  openQuestions(matches: readonly ScriptedMatch[]): Question<Opinion>[] {
    const questions = matches.flatMap((match) => this.#questionsOn(match));
    const byKey = new Map(questions.map((question) => [this.#keyOf(question), question]));
    return [...byKey].flatMap(([key, question]) => this.stored.readAnswer(key) ? [] : [question]);
  }

  /** Null if an answer could not be used. Throws if the budget or the provider stops it. */
  async rule(match: ScriptedMatch): Promise<Ruling | null> {
    const opinions: Opinion[] = [];
    for (const question of this.#questionsOn(match)) {
      const opinion = await this.#answerTo(question);
      if (opinion === null) return null;
      opinions.push(opinion);
    }
    const reasons = opinions.map((opinion) => opinion.reasons);
    const [inOrder, swapped] = opinions.map((opinion) => opinion.preferred);
    if (inOrder === "A" && swapped === "B") return { preferred: "first", reasons };
    if (inOrder === "B" && swapped === "A") return { preferred: "second", reasons };
    return { preferred: "tie", reasons };
  }

  /** None if the two changes are the same. */
  #questionsOn({ task, request, first, second, rehearsed }: ScriptedMatch): Question<Opinion>[] {
    if (first === second) return [];
    const orders = [
      { first, second, scriptPicksA: rehearsed === "first" },
      { first: second, second: first, scriptPicksA: rehearsed === "second" },
    ];
    return orders.map(({ scriptPicksA, ...sides }) => ({
      subject: task,
      prompt: judgePrompt({ request, ...sides }, this.rubric),
      schema: opinionSchema,
      rehearsed: { reasons: "This was a rehearsal.", preferred: scriptPicksA ? "A" : "B" },
    }));
  }

  #keyOf({ prompt }: Question<Opinion>): string {
    return hashValue([this.agent, this.model, prompt]);
  }

  async #answerTo(question: Question<Opinion>): Promise<Opinion | null> {
    const key = this.#keyOf(question);
    const earlier = this.stored.readAnswer(key);
    if (earlier) return earlier;
    for (let tries = 0; tries < TRIES; tries++) {
      const reply = await this.asker.ask(question);
      if (reply.answer !== null) {
        this.stored.writeAnswer(key, reply.answer);
        return reply.answer;
      }
      if (reply.overBudget) {
        throw new BlockedError(`the budget allows no more questions: ${reply.problem}`);
      }
      announce(`warning: ${question.subject}: ${reply.problem}`);
    }
    return null;
  }
}
