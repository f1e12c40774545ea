import { join, relative } from "@std/path";
import { sumDollars } from "../../accounting/money.ts";
import { parseBrief } from "../../bench/brief.ts";
import type { Config } from "../../bench/config.ts";
import type { Task } from "../../bench/task.ts";
import type { Campaign } from "../../run/plan/campaign.ts";
import { Asker, type Question, type Reply } from "../../run/questions/asker.ts";
import { outPath } from "../../store/out_folder.ts";
import { readStored } from "../../store/stored_json.ts";
import { copyFiles, exists, remove, writeAtomic, writeJson } from "../../system/files.ts";
import { hashValue } from "../../system/hash.ts";
import { withFolderLock } from "../../system/lock.ts";
import { announce } from "../../system/progress.ts";
import { readUserText } from "../../system/user_text.ts";
import { plural } from "../../system/wording.ts";
import { writeTogether } from "../../system/write_together.ts";
import { type ChangedCode, codeOfTask } from "../fairness/changed_code.ts";
import { briefText } from "../fairness/drafts.ts";
import { interfaceOf, interfaceSection } from "../fairness/interface.ts";
import { withoutPointers } from "../fairness/pointers.ts";
import { describeFaults, faultsOf } from "../fairness/review_texts.ts";
import { type Draft, draftQuestion, wantedFacts } from "./draft_question.ts";

// What drafting has paid for, so that a stopped or a second command does not pay for it again.

interface Texts {
  prompt: string;
  brief: string;
}

/** A rehearsal is free, and keeps no record. */
class DraftRecord {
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

export interface DraftedTask {
  name: string;
  drafted: boolean;
  /** Where the drafts went, or why there are none. */
  text: string;
  warnings: string[];
  usd: number | null;
}

export interface Drafting {
  tasks: DraftedTask[];
  usd: number | null;
  rehearsal: boolean;
}

interface Review extends Texts {
  /** With any of these, the draft is not used. */
  faults: string[];
  warnings: string[];
}

/** A draft with a fault or a warning is sent back once. */
const TRIES = 2;

function pathsOf({ name }: Task): Texts {
  return { prompt: `tasks/${name}.md`, brief: `hidden/${name}/brief.md` };
}

/** As they are on the disk now. A missing file is empty. */
function readTexts(task: Task): Texts {
  const paths = pathsOf(task);
  const read = (path: string): string =>
    exists(join(task.root, path)) ? readUserText(join(task.root, path)) : "";
  return { prompt: read(paths.prompt), brief: read(paths.brief) };
}

function hasUsualFiles(task: Task): boolean {
  const { prompt, brief } = readTexts(task);
  return task.milestones.length === 1 && prompt.trim() === task.milestones[0].prompt &&
    parseBrief(brief || null).text === task.brief.text;
}

/** Makes the prompt and the brief, and checks them as any others are. */
function review(draft: Draft, { task, code }: { task: Task; code: ChangedCode }): Review {
  const ids = [...new Set(wantedFacts(task).map(({ id }) => id))];
  const textOf = (id: string): string =>
    draft.facts.filter((fact) => fact.id === id).map(({ text }) => withoutPointers(text))
      .join(" ").replace(/\s+/g, " ").trim();
  const request = withoutPointers(draft.request);
  const needs = interfaceSection(interfaceOf(code), draft.interface?.map(withoutPointers));
  const prompt = `${[request, needs].join("\n\n").trim()}\n`;
  const isInRequest = (id: string): boolean =>
    draft.facts.every((fact) => fact.id !== id || fact.inRequest);
  const brief = briefText(ids.map((id) => ({ id, text: textOf(id), inRequest: isInRequest(id) })));

  const found = faultsOf({ prompt, brief }, code);
  const missing = ids.filter((id) => textOf(id) === "");
  const faults = describeFaults({ ...found, tellsFix: [] });
  if (missing.length > 0) faults.push(`the brief lacks ${missing.join(", ")}.`);
  if (request === "") faults.push("the request is empty.");
  const warnings = describeFaults({ ...found, unstated: [], solutionLines: [], privateNames: [] });
  return { prompt, brief, faults, warnings };
}

/** A rehearsal leaves the bench alone. Otherwise the texts that are replaced are kept. */
async function store(texts: Texts, task: Task, { out, rehearsal }: Campaign): Promise<string> {
  const paths = pathsOf(task);
  const aside = join(outPath(out, "drafts"), new Date().toISOString().replaceAll(":", "-"));
  const root = rehearsal ? aside : task.root;
  if (!rehearsal) {
    copyFiles(root, aside, Object.values(paths).filter((path) => exists(join(root, path))));
  }
  await writeTogether({
    [join(root, paths.prompt)]: texts.prompt,
    [join(root, paths.brief)]: texts.brief,
  });
  const place = rehearsal ? " below" : ". The earlier ones are in";
  return `wrote ${paths.prompt} and ${paths.brief}${place} ${relative(".", aside)}`;
}

/** A task with nothing to ask cannot show what a workflow gains by asking. */
function leftToAsk({ brief }: Texts): string {
  const { facts, hiddenIds } = parseBrief(brief);
  return `Left to ask: ${hiddenIds.length} of ${plural(facts.size, "fact")}.`;
}

async function draftOne(
  task: Task,
  context: { question: Question<Draft>; record: DraftRecord; campaign: Campaign },
): Promise<DraftedTask> {
  const { question, record, campaign } = context;
  const code = (await codeOfTask(task))!;
  const bills = [];
  let usable: Review | undefined;
  let problem = "";
  let isOverBudget = false;
  let { prompt } = question;
  while (bills.length < TRIES) {
    const reply = await record.ask(task, { ...question, prompt });
    bills.push(reply.usd);
    if (reply.answer === null) {
      problem = reply.problem;
      isOverBudget = reply.overBudget;
      if (isOverBudget) break;
      continue;
    }
    const reviewed = review(reply.answer, { task, code });
    if (reviewed.faults.length === 0) usable = reviewed;
    problem = [...reviewed.faults, ...reviewed.warnings].join(" ");
    if (problem === "") break;
    prompt = `${question.prompt}\n\nYou answered:\n${JSON.stringify(reply.answer)}\n\n` +
      `Write it again, since ${problem}`;
  }
  if (usable) record.noteWritten(task, { prompt: usable.prompt, brief: usable.brief });
  const text = usable
    ? `${await store(usable, task, campaign)}. ${leftToAsk(usable)}`
    : `left as it was: ${problem}`;
  if (!isOverBudget) record.forgetAnswers(task);
  return {
    name: task.name,
    drafted: usable !== undefined,
    text,
    warnings: usable?.warnings ?? [],
    usd: sumDollars(bills),
  };
}

function refused({ name }: Task): DraftedTask {
  const text = "left as it was: only a task like those of `task add` can be drafted. It has one " +
    "request, a reference and an overlay, and its prompt and brief are in their usual places.";
  return { name, drafted: false, text, warnings: [], usd: 0 };
}

function draftedBefore({ name }: Task): DraftedTask {
  const text = "was drafted as it stands. For another draft, edit it or give another --model.";
  return { name, drafted: true, text, warnings: [], usd: 0 };
}

async function draftAll(
  tasks: readonly Task[],
  campaign: Campaign,
  asker: Asker,
): Promise<Drafting> {
  const record = new DraftRecord(campaign, asker);
  const done = tasks.filter((task) => record.hasWritten(task, readTexts(task)));
  const questions = new Map<Task, Question<Draft>>();
  for (const task of tasks.filter((task) => !done.includes(task) && hasUsualFiles(task))) {
    const code = await codeOfTask(task);
    if (code) questions.set(task, await draftQuestion(task, code));
  }
  asker.announcePrice([...questions.values()]);
  const results = [];
  for (const task of tasks) {
    const question = questions.get(task);
    const unasked = done.includes(task) ? draftedBefore : refused;
    const result = question ? await draftOne(task, { question, record, campaign }) : unasked(task);
    announce(`${task.name}: ${result.text}`);
    for (const warning of result.warnings) announce(`warning: ${task.name}: ${warning}`);
    results.push(result);
  }
  return { tasks: results, usd: asker.spent, rehearsal: campaign.rehearsal };
}

/** Has the user's agent write each task's prompt and brief. It announces the price first. */
export async function draftTasks(
  tasks: readonly Task[],
  { campaign, ...options }: {
    campaign: Campaign;
    signal: AbortSignal;
    purpose?: string;
    like?: Config;
  },
): Promise<Drafting> {
  const asker = await Asker.open(campaign, { purpose: "draft", ...options });
  // A second command waits, and then finds the first one's drafts.
  return await withFolderLock("draft", campaign.bench.root, () => draftAll(tasks, campaign, asker));
}
