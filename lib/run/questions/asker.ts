import { join } from "@std/path";
import { z } from "zod";
import { Budget, type BudgetRefusal, type Expense, type Work } from "../../accounting/budget.ts";
import { isUnknownCost, sumDollars } from "../../accounting/money.ts";
import { priceCall, tariffFor } from "../../accounting/tariff.ts";
import type { Config } from "../../bench/config.ts";
import type { MeterCheck } from "../../store/ledger.ts";
import { type BilledQuestion, billQuestion } from "../../store/question_bill.ts";
import { BlockedError } from "../../system/errors.ts";
import { tempFolder } from "../../system/places.ts";
import { announce } from "../../system/progress.ts";
import { Redactor } from "../../system/secrets.ts";
import { dollars } from "../../system/text.ts";
import { sumTokens, tokens } from "../../system/tokens.ts";
import { bareWorkspace } from "../../workspace/workspace.ts";
import { connectCli } from "../connect_cli.ts";
import { armOf } from "../plan/arm.ts";
import type { Campaign } from "../plan/campaign.ts";
import { plainConfig } from "../plan/plain_config.ts";
import type { Role } from "../plan/plan_run.ts";
import { requirePrice, usableManagedSettings } from "../plan/preconditions.ts";
import { startModelServer } from "../rehearsal/model_server.ts";
import { networkHints } from "../run_network.ts";
import { askOnce } from "./ask_once.ts";

export interface Question<Answer> {
  /** What it is about, such as a task's name. It stands in the bill. */
  subject: string;
  prompt: string;
  /** Of an object. */
  schema: z.ZodType<Answer>;
  /** What the scripted model answers in a rehearsal. */
  rehearsed: Answer;
}

export type Reply<Answer> =
  | { answer: Answer; usd: number | null; meter?: MeterCheck }
  | { answer: null; usd: number | null; problem: string; overBudget: boolean };

/** For the estimate, which errs high: code is dense, and the CLI adds a prompt of its own. */
const CHARACTERS_A_TOKEN = 3;
const CLI_TOKENS = 3000;
const ANSWER_TOKENS = 2000;

const NO_STAGES = { source: [], design_skills: [], phases: {}, skill_packs: {}, roles: {} };

function refusalText(refusal: BudgetRefusal): string {
  if ("unknown" in refusal) return "an answer's cost is unknown, so the budget cannot be kept";
  const { neededUsd, leftUsd } = refusal;
  return `it may cost ${dollars(neededUsd)}, and ${dollars(leftUsd)} of the budget is left`;
}

/**
 * Puts questions to the user's agent, with no tools, within the budget of one command.
 * They belong to no run, and so to no verdict.
 */
export class Asker {
  #expenses: Expense[] = [];
  /** Each resolves when its question has ended. */
  #underWay = new Set<Promise<unknown>>();

  private constructor(
    private campaign: Campaign,
    readonly role: Role,
    private options: { purpose: string; signal: AbortSignal },
  ) {}

  /** `purpose`, such as `draft`, stands in the bill. It asks the agent of `like`, or of `bare`. */
  static async open(
    campaign: Campaign,
    options: { purpose: string; signal: AbortSignal; like?: Config },
  ): Promise<Asker> {
    const { bench, settings, sandbox, rehearsal } = campaign;
    const config = options.like ?? plainConfig(bench, options.purpose);
    const { agent, model } = armOf(config, campaign);
    requirePrice({ agent, model }, settings);
    const run = { shell: "listed" as const, sandboxed: sandbox.enforces, rehearsal, packs: [] };
    await usableManagedSettings(agent, run);
    if (!rehearsal) await agent.checkLogin?.({ model, ofRepo: {} });
    const install = await campaign.install(agent, config);
    return new Asker(campaign, { agent, model, install }, options);
  }

  /** Null if the cost of any question is unknown. */
  get spent(): number | null {
    return sumDollars(this.#expenses.map(({ usd, isUnknown }) => isUnknown ? null : usd));
  }

  /** By the price table; null for a model that is not in it. */
  estimate({ prompt }: { prompt: string }): number | null {
    const { agent, model } = this.role;
    const tariff = tariffFor(this.campaign.settings.prices, agent.modelBehind?.(model) ?? model);
    const input = CLI_TOKENS + Math.ceil(prompt.length / CHARACTERS_A_TOKEN);
    return priceCall({ tokens: tokens({ cache_write: input, output: ANSWER_TOKENS }) }, tariff);
  }

  /** Call it before the first question. */
  announcePrice(questions: readonly { prompt: string }[]): void {
    const { settings: { budgetUsd }, rehearsal } = this.campaign;
    const usd = sumDollars(questions.map((question) => this.estimate(question)));
    const count = questions.length === 1 ? "1 question" : `${questions.length} questions`;
    const price = usd === null ? "an unknown price" : `about ${dollars(usd)}`;
    const sentences = [
      `Price: ${count} to ${this.role.agent.name} with ${this.role.model}, for ${price}.`,
      budgetUsd === undefined ? "" : `The budget is ${dollars(budgetUsd)}.`,
      rehearsal ? "This is a rehearsal, which costs nothing." : "",
    ];
    announce(sentences.filter(Boolean).join(" "));
  }

  /** A question is put only if the budget covers it. A provider's refusal throws. */
  async ask<Answer>(question: Question<Answer>): Promise<Reply<Answer>> {
    const { signal, purpose } = this.options;
    const work: Work = { kinds: [purpose], estimateUsd: this.estimate(question) };
    const limitUsd = this.campaign.settings.budgetUsd ?? null;
    while (true) {
      signal.throwIfAborted();
      const admission = new Budget(this.#expenses, { limitUsd }).admit([work]);
      if (admission === "go") break;
      if (admission !== "wait") {
        return { answer: null, usd: 0, problem: refusalText(admission), overBudget: true };
      }
      await Promise.race(this.#underWay);
    }
    const expense: Expense = { ...work, name: question.subject, state: "at work", usd: 0 };
    this.#expenses.push(expense);
    const reply = this.#put(question, expense);
    const ended = reply.catch(() => {}).then(() => {
      if (expense.state === "at work") expense.state = "cut short";
      this.#underWay.delete(ended);
    });
    this.#underWay.add(ended);
    await ended;
    return await reply;
  }

  /** It notes the cost in `expense`. */
  async #put<Answer>(question: Question<Answer>, expense: Expense): Promise<Reply<Answer>> {
    const { sandbox, settings, rehearsal, out } = this.campaign;
    const { purpose, signal } = this.options;
    const script = () => ({ actions: [{ do: "answer" as const, value: question.rehearsed }] });
    await using model = rehearsal ? await startModelServer(this.role.agent.dialect, script) : null;
    using temp = tempFolder();
    await using cli = await connectCli(this.role, {
      workspace: bareWorkspace(join(temp.path, "empty"), { sandbox, network: true }),
      scripted: model?.url ?? null,
      settings,
      reach: sandbox.reach,
      redactor: new Redactor(),
    });
    const unanswered: BilledQuestion = {
      id: crypto.randomUUID(),
      at: new Date().toISOString(),
      purpose,
      subject: question.subject,
      agent: this.role.agent.name,
      model: cli.model,
      usd: null,
      usd_is_lower_bound: false,
      tokens: null,
      rehearsal,
    };
    // Written first, so that a kill leaves an unknown cost, and not none.
    await billQuestion(out, unanswered);

    const { $schema: _, ...schema } = z.toJSONSchema(question.schema);
    const rules = { ...NO_STAGES, workPath: cli.workspace.work, prices: settings.prices };
    const reply = await askOnce({ prompt: question.prompt, schema }, { cli, rules, signal });
    const { usd, usd_is_lower_bound, models } = reply.bill;
    expense.usd = usd ?? 0;
    expense.isUnknown = isUnknownCost(reply.bill);
    expense.state = reply.error ? "cut short" : "finished";
    const counted = sumTokens(Object.values(models));
    await billQuestion(out, { ...unanswered, usd, usd_is_lower_bound, tokens: counted });

    const answer = question.schema.safeParse(reply.value);
    if (answer.success) return { answer: answer.data, usd, meter: reply.bill.meter };
    signal.throwIfAborted();
    if (reply.error || cli.fault()) {
      const causes = [cli.fault() ?? reply.problem, ...networkHints([cli])];
      throw new BlockedError(`${this.role.agent.name}: ${causes.join("\n")}`);
    }
    return { answer: null, usd, problem: reply.problem, overBudget: false };
  }
}
