// The user's agent proposes edits in a run of its own, whose repo is the dossier.

import { join } from "@std/path";
import { completeConfig } from "../../bench/config.ts";
import { stageSchema } from "../../bench/config_schema.ts";
import { buildTask, type Task } from "../../bench/task.ts";
import { taskFileSchema } from "../../bench/task_schema.ts";
import { sum } from "../../stats/summary.ts";
import { DEFAULT_SAVING } from "../../store/decisions.ts";
import { RunIndex } from "../../store/run_index.ts";
import { StoredRun } from "../../store/stored_run.ts";
import { groupBy } from "../../system/collections.ts";
import { FlowbenchError } from "../../system/errors.ts";
import { exists, writeAtomic, writeText } from "../../system/files.ts";
import { isRegularFile, readFiles, treeAt } from "../../system/git/tree.ts";
import { announce } from "../../system/progress.ts";
import { percent } from "../../system/wording.ts";
import { openBundle } from "../../workspace/snapshots/bundle.ts";
import { DEFAULT_GAP } from "../decide/register.ts";
import { planJobs } from "../jobs.ts";
import { runAll } from "../schedule.ts";
import { campaignScope, SpendMeter } from "../spend.ts";
import { INSTRUCTIONS, withConfigs } from "./candidates.ts";
import { dossierOf } from "./dossier.ts";
import {
  configTexts,
  diffOf,
  type Edit,
  MOST_ADDED_LINES,
  MOST_EDITS,
  REASON_FILE,
  type Texts,
} from "./edits.ts";
import PROMPT from "./proposer_prompt.txt" with { type: "text" };
import { openSide, type Search, type Study } from "./search.ts";

export const PROPOSER = "proposer";

function promptFor({ request, whole }: Study, texts: Texts): string {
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
    role: whole.replacesInstructions
      ? "is the repo's instruction file"
      : "is added to the repo's own instruction file, which you cannot see or change",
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
    for (const [path, text] of Object.entries(dossierOf(study, texts))) {
      writeText(join(root, "tasks/dossier", path), text);
    }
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
