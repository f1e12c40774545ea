import { seconds } from "../accounting/stages.ts";
import type { ProviderError } from "../agents/cli.ts";
import type { FlowStage } from "../bench/config_schema.ts";
import { joinRecords, type PoAnswer } from "../po/consult.ts";
import type { Consultation } from "../po/prompt.ts";
import { poPath } from "../runs/evidence.ts";
import type { PoRecord } from "../runs/ledger.ts";
import { FORMAT } from "../runs/meta.ts";
import type { DriverRecord } from "../runs/score.ts";
import { makeFolder, writeJson } from "../system/files.ts";
import type { Conversation, TakenTurn } from "./conversation.ts";
import { capped, DONE, INTERRUPTED, invalid, OUT_OF_BUDGET, type RunEnding } from "./endings.ts";
import { LimitWait, WAITED_FLAG } from "./limit_wait.ts";
import { otherModelFlags } from "./other_model.ts";
import { followUp, opening, type PromptValues, restart, resumption, type Say } from "./prompts.ts";

/** What the driver knows of a question to the PO. */
type PoQuestion = Omit<Consultation, "brief" | "note">;

export interface Drive {
  conversation: Conversation;
  /** One for each milestone. */
  folders: readonly string[];
  base: string;
  askPo(question: PoQuestion): Promise<PoAnswer>;
  /** Keeps the work copy as it is now under a name, and gives the worker's latest commit. */
  keep(name: string): Promise<string>;
  /** What a reader should know of a turn. */
  flagsOf(turn: TakenTurn): string[];
}

/** Turns and time are capped for each milestone; the budget is the whole run's. */
interface Milestone {
  number: number;
  folder: string;
  values: PromptValues;
  /** By the run's own clock. */
  deadline: number;
  turns: number;
}

/** The turn loop, and what a run adds up as it goes. A step gives an ending, or null to go on. */
class Driver {
  #caps = new Set<string>();
  #flags = new Set<string>();
  #skipped = new Set<string>();
  /** The worker's and the PO's time. Waits are not in it. */
  #wall = 0;
  #reachedModel = false;
  #limits: LimitWait;

  constructor(private plan: Drive) {
    const { supervisor, settings } = plan.conversation.setup;
    this.#limits = new LimitWait(supervisor, settings);
  }

  async run(): Promise<DriverRecord> {
    let ending = DONE;
    for (
      let number = 1;
      number <= this.plan.folders.length && ending.status === "scored";
      number++
    ) {
      ending = await this.#milestone(number);
      if (ending.status === "scored" && ending !== DONE) this.#caps.add(ending.end_reason);
    }
    if (ending === DONE && !this.#reachedModel) {
      ending = invalid("setup", "no stage of the flow reached the model");
    }
    return {
      format: FORMAT,
      ...ending,
      caps: [...this.#caps],
      skipped_stages: [...this.#skipped],
      flags: [...this.#flags],
      wall_s: seconds(this.#wall),
    };
  }

  async #milestone(number: number): Promise<RunEnding> {
    const { conversation, folders } = this.plan;
    const { task, flow, caps, wired, cli } = conversation.setup;
    const base = number === 1 ? this.plan.base : await this.plan.keep(`m${number - 1}`);
    const milestone: Milestone = {
      number,
      folder: makeFolder(folders[number - 1]),
      values: { task: task.milestones[number - 1].prompt, base, work: cli.workspace.work },
      deadline: this.#wall + caps.timeout_s,
      turns: 0,
    };
    const isMissing = ({ optional, command }: FlowStage): boolean =>
      Boolean(optional && command && !Object.hasOwn(wired.commands, command));
    const last = flow.findLast((stage) => !isMissing(stage));
    conversation.forget();
    for (const stage of flow) {
      if (isMissing(stage)) {
        this.#skipped.add(stage.name);
        continue;
      }
      // Nobody builds in a design stage, so its go-ahead is not the PO's to give either.
      const ending = await this.#stage(stage, milestone, {
        staged: stage !== last || stage.design,
      });
      if (ending) return ending;
    }
    return DONE;
  }

  async #stage(
    stage: FlowStage,
    milestone: Milestone,
    { staged }: { staged: boolean },
  ): Promise<RunEnding | null> {
    const { conversation } = this.plan;
    const { values, folder } = milestone;
    let say = opening(stage, values);
    let reopened = false;
    while (true) {
      if (milestone.turns++ >= conversation.setup.caps.max_turns) return capped("max_turns");
      const turn = await this.#turn(say, stage, milestone);
      if ("status" in turn) return turn;
      const { record } = turn;
      if (record.ending === "killed") {
        await this.plan.keep("killed");
        conversation.forget();
        say = restart(stage, values);
      } else if (record.ending === "max_steps") {
        say = followUp(stage, null);
      } else {
        // Otherwise two polite models could trade "Anything else?" and "No, thanks" until the turns run out.
        const idled = reopened && Object.keys(record.tools).length === 0;
        const question = { request: values.task, stage: stage.name, message: record.text, staged };
        const answer = await this.#askPo(
          { ...question, closing: staged || idled },
          poPath(folder, record.turn),
        );
        if ("status" in answer) return answer;
        if (answer.record.kind === "done") return null;
        reopened = answer.reopened ?? false;
        say = followUp(stage, answer.record);
      }
    }
  }

  /** One turn of the worker's, continued in the same session after each usage limit. */
  async #turn(first: Say, stage: FlowStage, milestone: Milestone): Promise<TakenTurn | RunEnding> {
    const { conversation } = this.plan;
    const { number, folder, deadline } = milestone;
    let say = first;
    while (true) {
      if (this.#wall >= deadline) return capped("timeout");
      await conversation.setup.supervisor.ready();
      const bar = conversation.spendingBar();
      if (bar) return bar;
      const turn = await conversation.say(say, {
        stage,
        folder,
        milestone: number,
        secondsLeft: deadline - this.#wall,
      });
      this.#tally(turn);
      if (!turn.error) return turn.ending ?? turn;
      const ending = await this.#outlast(turn.error);
      if (ending) return ending;
      if (turn.record.session !== null) say = resumption(stage);
    }
  }

  #tally(turn: TakenTurn): void {
    const { cli, rules } = this.plan.conversation.setup;
    const { record, events } = turn;
    this.#wall += record.wall_s;
    const otherModels = otherModelFlags(events, { model: cli.model, prices: rules.prices });
    for (const flag of [...this.plan.flagsOf(turn), ...otherModels]) this.#flags.add(flag);
    // A subagent that ends in the background lets the turn go on past its cap.
    const outOfSteps = events.some((event) => event.type === "end" && event.ending === "max_steps");
    if (outOfSteps || record.ending === "max_steps") this.#caps.add("max_steps");
    this.#reachedModel ||= record.tokens > 0 || events.some(({ type }) => type === "call");
    if (record.tokens > 0 || !turn.error) this.#limits.lifted();
  }

  /** Asks again after each usage limit. What was spent is stored before each wait. */
  async #askPo(question: PoQuestion, path: string): Promise<PoAnswer | RunEnding> {
    const { conversation } = this.plan;
    const { supervisor } = conversation.setup;
    let stored: PoRecord | undefined;
    while (true) {
      await supervisor.ready();
      if ((supervisor.dollarsLeft() ?? 1) <= 0) return OUT_OF_BUDGET;
      const answer = await this.plan.askPo(question);
      const { record, error } = answer;
      stored = stored ? joinRecords(stored, record) : record;
      writeJson(path, stored);
      conversation.addPoSpend(record.usd);
      this.#wall += record.wall_s;
      if (record.kind !== null) {
        this.#limits.lifted();
        return answer;
      }
      const ending = error ? await this.#outlast(error) : INTERRUPTED;
      if (ending) return ending;
    }
  }

  async #outlast(error: ProviderError): Promise<RunEnding | null> {
    const ending = await this.#limits.outlast(error);
    if (ending === null) this.#flags.add(WAITED_FLAG);
    return ending;
  }
}

/** Takes the worker through every milestone. The caller keeps the state after the last. */
export function drive(plan: Drive): Promise<DriverRecord> {
  return new Driver(plan).run();
}
