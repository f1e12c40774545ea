import { seconds } from "../../accounting/stages.ts";
import type { ProviderError } from "../../agents/cli.ts";
import type { FlowStage } from "../../bench/config_schema.ts";
import { canonicalModel, type Prices, ratesFor } from "../../bench/prices.ts";
import type { AgentEvent, InitEvent } from "../../store/agent_event.ts";
import type { PoRecord } from "../../store/ledger.ts";
import { FORMAT } from "../../store/meta.ts";
import type { DriverRecord } from "../../store/score.ts";
import type { StoredMilestone } from "../../store/stored_milestone.ts";
import { makeFolder, writeJson } from "../../system/files.ts";
import { joinRecords, type PoAnswer, type PoQuestion } from "../po/consult.ts";
import type { Conversation, TakenTurn } from "./conversation.ts";
import { capped, DONE, INTERRUPTED, invalid, type RunEnding } from "./endings.ts";
import { LimitWait, WAITED_FLAG } from "./limit_wait.ts";
import {
  followUp,
  opening,
  type Prompt,
  type PromptValues,
  restart,
  resumption,
} from "./prompts.ts";
import { reachedModel } from "./turn_ending.ts";

/**
 * Names each model that did the work of the one that the config pins: by the CLI's own notice, or
 * by the name on an answer in the main conversation. Names are compared only if both are known,
 * since an alias or a gateway's own name may well be the same model.
 */
export function otherModelFlags(
  events: readonly AgentEvent[],
  config: { model: string; prices: Prices },
): string[] {
  // The CLI may say what an alias such as `sonnet` stands for.
  const init = events.find((event): event is InitEvent => event.type === "init");
  const pinned = init?.model ?? config.model;
  const isKnown = (model: string): boolean => Boolean(ratesFor(config.prices, model));
  const isOther = (model: string): boolean =>
    isKnown(model) && isKnown(pinned) && canonicalModel(model) !== canonicalModel(pinned);
  const flag = (from: string, to: string): string =>
    `${canonicalModel(to)} answered in place of ${canonicalModel(from)}`;
  const flags = events.flatMap((event) => {
    if (event.type === "model_switch") return [flag(event.from, event.to)];
    // A summary of the context may be left to a smaller model.
    const isWork = event.type === "call" && event.thread === null && event.final && !event.compacts;
    return isWork && isOther(event.model) ? [flag(pinned, event.model)] : [];
  });
  return [...new Set(flags)];
}

export interface Drive {
  conversation: Conversation;
  milestones: readonly StoredMilestone[];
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
  stored: StoredMilestone;
  values: PromptValues;
  /** By the run's own clock. */
  deadline: number;
  turns: number;
}

/** The turn loop. Each of its steps gives an ending, or null to go on. */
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
    for (let number = 1; number <= this.plan.milestones.length; number++) {
      ending = await this.#milestone(number);
      if (ending.status !== "scored") break;
      if (ending !== DONE) this.#caps.add(ending.end_reason);
    }
    if (ending.status === "scored" && !this.#reachedModel) {
      const cap = ending === DONE ? "" : ` before the run ended with ${ending.end_reason}`;
      ending = invalid("setup", `no stage of the flow reached the model${cap}`);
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
    const { conversation, milestones } = this.plan;
    const { task, flow, caps, wired, cli } = conversation.setup;
    const base = number === 1 ? this.plan.base : await this.plan.keep(`m${number - 1}`);
    const stored = milestones[number - 1];
    makeFolder(stored.folder);
    const milestone: Milestone = {
      number,
      stored,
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
      // The PO may tell the worker to go ahead only in the last stage, and only if that is for
      // code.
      const staged = stage !== last || stage.design;
      const ending = await this.#stage(stage, milestone, { staged });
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
    const { values, stored } = milestone;
    let prompt = opening(stage, values);
    let reopened = false;
    while (true) {
      if (milestone.turns >= conversation.setup.caps.max_turns) return capped("max_turns");
      milestone.turns++;
      const turn = await this.#turn(prompt, stage, milestone);
      if ("status" in turn) return turn;
      const { record } = turn;
      if (record.ending === "killed") {
        await this.plan.keep("killed");
        conversation.forget();
        prompt = restart(stage, values);
      } else if (record.ending === "max_steps") {
        prompt = followUp(stage, null);
      } else {
        // Without this, two polite models could trade thanks until the turns run out.
        const idled = reopened && Object.keys(record.tools).length === 0;
        const question = { request: values.task, stage: stage.name, message: record.text, staged };
        const answer = await this.#askPo(
          { ...question, closing: staged || idled },
          stored.turnFiles(record.turn).po,
        );
        if ("status" in answer) return answer;
        if (answer.record.kind === "done") return null;
        reopened = answer.reopened ?? false;
        prompt = followUp(stage, answer.record);
      }
    }
  }

  /** One turn of the worker's, continued in the same session after each usage limit. */
  async #turn(
    first: Prompt,
    stage: FlowStage,
    milestone: Milestone,
  ): Promise<TakenTurn | RunEnding> {
    const { conversation } = this.plan;
    const { number, stored } = milestone;
    let prompt = first;
    while (true) {
      if (this.#wall >= milestone.deadline) return capped("timeout");
      await conversation.setup.supervisor.ready();
      const stop = conversation.spend.reasonToStop();
      if (stop) return stop;
      const turn = await conversation.say(prompt, {
        stage,
        stored,
        milestone: number,
        secondsLeft: milestone.deadline - this.#wall,
      });
      this.#tally(turn);
      milestone.deadline += turn.excusedSeconds;
      if (!turn.error) return turn.ending ?? turn;
      const ending = await this.#waitOut(turn.error);
      if (ending) return ending;
      if (turn.record.session !== null) prompt = resumption(stage);
    }
  }

  #tally(turn: TakenTurn): void {
    const { cli, rules } = this.plan.conversation.setup;
    const { record, events } = turn;
    this.#wall += record.wall_s;
    const otherModels = otherModelFlags(events, { model: cli.model, prices: rules.prices });
    const refusals = (turn.calls ?? []).flatMap(({ refused }) =>
      refused ? `the sealed network refused a call that asked the provider for ${refused}` : []
    );
    const flags = [...this.plan.flagsOf(turn), ...otherModels, ...refusals];
    for (const flag of flags) this.#flags.add(flag);
    // A subagent that ends in the background lets the turn go on past its cap.
    const outOfSteps = events.some((event) => event.type === "end" && event.ending === "max_steps");
    if (outOfSteps || record.ending === "max_steps") this.#caps.add("max_steps");
    // A call that is never answered shows only in the meter.
    this.#reachedModel ||= reachedModel(record, events) || Boolean(turn.calls?.length);
    if (record.tokens > 0 || !turn.error) this.#limits.lifted();
  }

  /** Asks again after each usage limit. What was spent is stored before each wait. */
  async #askPo(question: PoQuestion, path: string): Promise<PoAnswer | RunEnding> {
    const { conversation } = this.plan;
    const { supervisor } = conversation.setup;
    let stored: PoRecord | undefined;
    while (true) {
      await supervisor.ready();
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
      const ending = error ? await this.#waitOut(error) : INTERRUPTED;
      if (ending) return ending;
    }
  }

  async #waitOut(error: ProviderError): Promise<RunEnding | null> {
    const ending = await this.#limits.waitOut(error);
    if (ending === null) this.#flags.add(WAITED_FLAG);
    return ending;
  }
}

/** Takes the worker through every milestone. The caller keeps the state after the last. */
export function drive(plan: Drive): Promise<DriverRecord> {
  return new Driver(plan).run();
}
