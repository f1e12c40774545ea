import { join } from "@std/path";
import { z } from "zod";
import { sumDollars, sumKnown } from "../accounting/money.ts";
import { priceCall, tariffFor } from "../bench/tariff.ts";
import { armOf } from "../campaign/arm.ts";
import type { Campaign } from "../campaign/campaign.ts";
import { usableManagedSettings } from "../campaign/managed_settings.ts";
import { plainConfig } from "../campaign/plain_config.ts";
import type { Role } from "../campaign/plan_run.ts";
import { requirePrice } from "../campaign/preconditions.ts";
import { sumTokens, tokens } from "../events/tokens.ts";
import { askOnce } from "../po/ask_once.ts";
import { startModelServer } from "../rehearsal/model_server.ts";
import { BlockedError } from "../system/errors.ts";
import { makeFolder } from "../system/files.ts";
import { tempFolder } from "../system/places.ts";
import { announce } from "../system/progress.ts";
import { Redactor } from "../system/secrets.ts";
import { dollars } from "../system/text.ts";
import { bareWorkspace } from "../workspace/workspace.ts";
import { connectCli } from "./connect_cli.ts";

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
  | { answer: Answer; usd: number | null }
  | { answer: null; usd: number | null; problem: string; overBudget: boolean };

/** In the output folder: a line for each question, with its cost. */
export const BILL_FILE = "questions.jsonl";

/** For the estimate, which errs high: code is dense, and the CLI adds a prompt of its own. */
const CHARACTERS_A_TOKEN = 3;
const CLI_TOKENS = 3000;
const ANSWER_TOKENS = 2000;

const NO_STAGES = { source: [], design_skills: [], phases: {}, skill_packs: {}, roles: {} };

/**
 * Puts questions to the user's agent, with no tools, within the budget of one command.
 * They belong to no run, and so to no verdict.
 */
export class Asker {
  #bills: (number | null)[] = [];
  /** The estimates of the questions that are on their way. */
  #reserved = 0;

  private constructor(
    private campaign: Campaign,
    readonly role: Role,
    private options: { purpose: string; signal: AbortSignal },
  ) {}

  /** `purpose`, such as `draft`, stands in the bill. */
  static async open(
    campaign: Campaign,
    options: { purpose: string; signal: AbortSignal },
  ): Promise<Asker> {
    const { bench, settings, sandbox, rehearsal } = campaign;
    const config = plainConfig(bench, options.purpose);
    const { agent, model } = armOf(config, campaign);
    requirePrice({ agent, model }, settings);
    const run = { shell: "listed" as const, sandboxed: sandbox.enforces, rehearsal, packs: [] };
    await usableManagedSettings(agent, run);
    const install = await campaign.install(agent, config);
    return new Asker(campaign, { agent, model, install }, options);
  }

  /** Null if the cost of any question is unknown. */
  get spent(): number | null {
    return sumDollars(this.#bills);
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

  /** A question is not put if it may exceed the budget. A provider's refusal throws. */
  async ask<Answer>(question: Question<Answer>): Promise<Reply<Answer>> {
    this.options.signal.throwIfAborted();
    const expected = Math.max(this.estimate(question) ?? 0, ...this.#bills.map((usd) => usd ?? 0));
    const problem = this.#whyUnaffordable(expected);
    if (problem) return { answer: null, usd: 0, problem, overBudget: true };
    this.#reserved += expected;
    try {
      return await this.#put(question);
    } finally {
      this.#reserved -= expected;
    }
  }

  #whyUnaffordable(expected: number): string | null {
    const { budgetUsd } = this.campaign.settings;
    if (budgetUsd === undefined) return null;
    if (this.spent === null) return "an answer's cost is unknown, so the budget cannot be kept";
    const left = budgetUsd - sumKnown(this.#bills) - this.#reserved;
    if (left > 0 && expected <= left) return null;
    return `it may cost ${dollars(expected)}, and ${
      dollars(Math.max(0, left))
    } of the budget is left`;
  }

  async #put<Answer>(question: Question<Answer>): Promise<Reply<Answer>> {
    const { sandbox, settings, rehearsal, out } = this.campaign;
    const { purpose, signal } = this.options;
    const script = () => ({ actions: [{ do: "answer" as const, value: question.rehearsed }] });
    await using model = rehearsal ? await startModelServer(this.role.agent.dialect, script) : null;
    using temp = tempFolder();
    const cli = await connectCli(this.role, {
      workspace: bareWorkspace(join(temp.path, "empty"), { sandbox, network: true }),
      scripted: model?.url ?? null,
      passEnv: settings.passEnv,
      redactor: new Redactor(),
    });
    // Opened first, so that a folder which cannot be written stops us before anything is spent.
    using billFile = Deno.openSync(join(makeFolder(out), BILL_FILE), {
      append: true,
      create: true,
    });

    const { $schema: _, ...schema } = z.toJSONSchema(question.schema);
    const rules = { ...NO_STAGES, workPath: cli.workspace.work, prices: settings.prices };
    const reply = await askOnce({ prompt: question.prompt, schema }, { cli, rules, signal });
    const { usd } = reply.bill;
    this.#bills.push(usd);
    const line = JSON.stringify({
      at: new Date().toISOString(),
      purpose,
      subject: question.subject,
      agent: this.role.agent.name,
      model: cli.model,
      usd,
      tokens: sumTokens(Object.values(reply.bill.models)),
      rehearsal,
    });
    billFile.writeSync(new TextEncoder().encode(`${line}\n`));

    const answer = question.schema.safeParse(reply.value);
    if (answer.success) return { answer: answer.data, usd };
    signal.throwIfAborted();
    if (reply.error) throw new BlockedError(`${this.role.agent.name}: ${reply.problem}`);
    return { answer: null, usd, problem: reply.problem, overBudget: false };
  }
}
