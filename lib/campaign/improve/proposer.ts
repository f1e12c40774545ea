import { join } from "@std/path";
import { summarizeStages } from "../../accounting/stages.ts";
import { priceCall, tariffFor } from "../../accounting/tariff.ts";
import { completeConfig } from "../../bench/config.ts";
import { stageSchema } from "../../bench/config_schema.ts";
import type { Prices } from "../../bench/prices.ts";
import { buildTask, type Task } from "../../bench/task.ts";
import { taskFileSchema } from "../../bench/task_schema.ts";
import { sum } from "../../stats/summary.ts";
import { DEFAULT_SAVING } from "../../store/decisions.ts";
import { FAILURE_WORDS } from "../../store/failure.ts";
import { RunIndex } from "../../store/run_index.ts";
import type { Score } from "../../store/score.ts";
import { inWorkCopy } from "../../store/source_files.ts";
import { StoredRun } from "../../store/stored_run.ts";
import { groupBy } from "../../system/collections.ts";
import { FlowbenchError } from "../../system/errors.ts";
import { exists, jsonText, writeAtomic, writeText } from "../../system/files.ts";
import { isRegularFile, readFiles, treeAt } from "../../system/git/tree.ts";
import { announce } from "../../system/progress.ts";
import { dollars } from "../../system/text.ts";
import { promptTokens } from "../../system/tokens.ts";
import { percent, plural } from "../../system/wording.ts";
import { openBundle } from "../../workspace/snapshots/bundle.ts";
import { readRunRecord } from "../ablate/usage.ts";
import { DEFAULT_GAP } from "../decide/register.ts";
import { planJobs } from "../jobs.ts";
import { runAll } from "../schedule.ts";
import { campaignScope, SpendMeter } from "../spend.ts";
import { INSTRUCTIONS, withConfigs } from "./candidates.ts";
import {
  configTexts,
  diffOf,
  type Edit,
  MOST_ADDED_LINES,
  MOST_EDITS,
  REASON_FILE,
  type Texts,
} from "./edits.ts";
import type { Study } from "./propose.ts";
import { openSide, type Search } from "./search.ts";

// The user's agent proposes edits in a run of its own. Its repo is a dossier: the config's text,
// and what the open tasks' runs did. It has nothing else of any task.
import PROMPT from "./proposer_prompt.txt" with { type: "text" };

export const PROPOSER = "proposer";
/** The latest are shown, to keep the dossier within one session's reach. */
const MOST_RUNS = 12;
const LONGEST_STEP = 200;

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join(
    "\n",
  );
}

/** Why it failed, but not which requirement: those bear the names of hidden tests. */
function outcomeOf({ passed, failure }: Score): string {
  return passed ? "passed" : `failed: it ${FAILURE_WORDS[failure ?? "other"]}`;
}

/** A line for each model call: who made it, its dollars and context, and its tools. */
function stepLines(run: StoredRun, prices: Prices): string[] {
  const { calls, tools } = readRunRecord(run);
  const roles = new Map(tools.map(({ id, target }) => [id, target]));
  return calls.map((call) => {
    const who = call.thread === null ? "main" : `subagent ${roles.get(call.thread) ?? ""}`;
    const usd = call.usd ?? priceCall(call, tariffFor(prices, call.model));
    const did = tools.filter((tool) => tool.call === call.id)
      .map(({ name, target }) =>
        `${name} ${inWorkCopy(target, run.meta.work_path)}`.replace(/\s+/g, " ").slice(
          0,
          LONGEST_STEP,
        )
      );
    const size = `${promptTokens(call.tokens)} in, ${call.tokens.output} out`;
    return `- ${who}, ${call.model}, ${dollars(usd)}, ${size}: ${did.join("; ") || "a message"}`;
  });
}

function runPage(run: StoredRun, prices: Prices): string {
  const score = run.readScore()!;
  const turns = run.readTurns().map(({ turn, prompt, text, usd }) =>
    `### Turn ${turn}, ${dollars(usd)}\n\nTo the agent:\n\n${prompt}\n\nThe agent:\n\n${text}`
  );
  const heading = `# This run ${outcomeOf(score)}, and cost ${dollars(score.usd)}`;
  return [heading, "## Conversation", ...turns, "## Steps", stepLines(run, prices).join("\n"), ""]
    .join("\n\n");
}

function summaryPage({ inventory, whole }: Study, runs: readonly StoredRun[]): string {
  const { stages, activities = [] } = summarizeStages(runs.flatMap((run) => run.readTurns()), "");
  const mean = (usd: number | null): string => dollars(usd && usd / runs.length);
  const parts = inventory().parts.map((
    { part, standing_bytes, fired, usd },
  ) => [part, `${standing_bytes ?? ""}`, `${fired ?? ""}`, dollars(usd)]);
  const scores = runs.map((run) => run.readScore()!);
  return [
    `# ${plural(runs.length, "run")} of the workflow`,
    table(
      ["page", "outcome", "dollars", "turns"],
      scores.map((
        score,
        index,
      ) => [`runs/${index + 1}.md`, outcomeOf(score), dollars(score.usd), `${score.turns}`]),
    ),
    "## The mean run's dollars, by what each call did",
    table(["activity", "dollars"], activities.map(({ activity, usd }) => [activity, mean(usd)])),
    "## The same, by the skill that was in force",
    table(["stage", "dollars"], stages.map(({ stage, usd }) => [stage, mean(usd)])),
    `## The parts, over ${plural(inventory().runs, "run")}`,
    table(["part", "bytes in every request", "runs that used it", "dollars under it"], parts),
    "## The workflow's own rules",
    jsonText(whole.conformance?.rules ?? {}),
  ].join("\n\n");
}

function promptFor({ request }: Study, texts: Texts): string {
  const { goal, saving = DEFAULT_SAVING, gap = DEFAULT_GAP } = request;
  const rules = [
    ...goal === "cheaper"
      ? ["passes fewer tasks", "asks the product owner more, or leaves work to them"]
      : [],
    "runs or writes fewer tests, or weakens one",
    "breaks one of the workflow's own rules more often",
  ];
  const values: Record<string, unknown> = {
    aim: goal === "better"
      ? `make it pass more tasks. A gain of under ${
        percent(gap)
      } of all tasks is too small to show.`
      : `lower its bill. A saving of under ${percent(saving)} is too small to show.`,
    edits: MOST_EDITS,
    lines: MOST_ADDED_LINES,
    reason: REASON_FILE,
    example: Object.keys(texts).find((path) => path.endsWith("SKILL.md")) ?? INSTRUCTIONS,
    rules: rules.map((rule) => `- ${rule}`).join("\n"),
  };
  return PROMPT.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/** A rehearsed worker applies its task's reference, so this is what a rehearsal proposes. */
async function rehearsedPatch(texts: Texts): Promise<string> {
  return await diffOf({}, {
    [`edits/rehearsed/${REASON_FILE}`]: "This is a rehearsal.\n",
    [`edits/rehearsed/${INSTRUCTIONS}`]: `${texts[INSTRUCTIONS]}\nRead each file only once.\n`,
  });
}

/** The proposer's task. Its files are written once, so that a resumed search asks the same. */
async function proposerTask(study: Study, root: string): Promise<Task> {
  const prompt = join(root, "tasks", `${PROPOSER}.md`);
  if (!exists(prompt)) {
    const texts = configTexts(study.spec);
    const runs = study.runs().sort((a, b) => a.meta.started_at.localeCompare(b.meta.started_at))
      .slice(-MOST_RUNS);
    const write = (path: string, text: string): void =>
      writeText(join(root, "tasks/dossier", path), text);
    for (const [path, text] of Object.entries(texts)) write(join("config", path), text);
    runs.forEach((run, index) =>
      write(`runs/${index + 1}.md`, runPage(run, study.campaign.settings.prices))
    );
    write("summary.md", summaryPage(study, runs));
    writeText(join(root, "reference", `${PROPOSER}.patch`), await rehearsedPatch(texts));
    writeAtomic(prompt, promptFor(study, texts));
  }
  const file = taskFileSchema.parse({
    repo: { folder: "tasks/dossier" },
    source: ["edits/**"],
    allow: ["cp", "diff"],
    oracle: { command: `ls edits/*/${REASON_FILE}` },
    requirements: [{ id: "edits", title: "Writes an edit" }],
    caps: { maxTurns: 4 },
  });
  return buildTask(PROPOSER, file, root);
}

/** What the proposer has cost, with its PO and any attempt that was cut short. */
export function proposerSpend(search: Search): number {
  const { out, tag, settings } = openSide(search);
  const meter = new SpendMeter(campaignScope(out, { tag }), settings.prices);
  const own = new RunIndex(out).list().filter(({ meta }) =>
    meta.config === PROPOSER && meta.tag === tag
  );
  return sum(own.map((run) => meter.costOf(run).usd));
}

async function readEdits(run: StoredRun, task: Task): Promise<Edit[]> {
  using work = await openBundle(run, task);
  const tree = await treeAt(work.gitDir, work.snapshots.at(-1)!);
  const paths = tree.paths.filter((path) =>
    /^edits\/[^/]+\/./.test(path) && isRegularFile(tree.entries.get(path)!)
  );
  const texts = await readFiles(tree, paths);
  return [...groupBy([...texts], ([path]) => path.split("/")[1])].map(([name, files]) => {
    const own = files.map((
      [path, text],
    ) => [path.slice(`edits/${name}/`.length).replace(/^config\//, ""), text]);
    const { [REASON_FILE]: reason = "", ...changed } = Object.fromEntries(own);
    return { name, reason: reason.trim(), files: changed };
  });
}

export async function askProposer(study: Study): Promise<Edit[]> {
  const open = openSide(study);
  const task = await proposerTask(
    study,
    join(open.out, [PROPOSER, open.tag].filter(Boolean).join("-")),
  );
  const { agent, agentVersion, command, model, effort } = study.whole;
  const flow = [stageSchema.parse({ prompt: "{task}" })];
  const config = completeConfig(
    PROPOSER,
    { agent, agentVersion, command, model, effort, flow },
    task.root,
  );
  const { bench, ...rest } = withConfigs(open, [config]);
  const campaign = {
    ...rest,
    bench: { ...bench, task: (name?: string) => name === PROPOSER ? task : bench.task(name) },
  };
  announce(`The proposer reads those runs. Its dossier is ${join(task.root, "tasks/dossier")}.`);
  const [job] = await planJobs(campaign, [{ config: PROPOSER, task: PROPOSER, rep: 1 }]);
  const { halted } = await study.followMatrix(campaign, runAll([job]));
  if (halted) throw halted;
  const { folder, score } = new RunIndex(open.out).current().get(job.key)!;
  if (score?.status === "scored") return await readEdits(new StoredRun(folder), task);
  throw new FlowbenchError(
    `the proposer's run is ${score?.status}: ${score?.cause}\nRun this again to ask anew.`,
  );
}
