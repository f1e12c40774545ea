// All that the proposer gets to see: the config's text, and what the open tasks' runs did.

import { join } from "@std/path";
import { summarizeStages } from "../../accounting/stages.ts";
import { agentNamed } from "../../agents/registry.ts";
import { LONG, type Prices } from "../../bench/prices.ts";
import type { AgentEvent, ToolEvent, ToolResultEvent } from "../../store/agent_event.ts";
import { FAILURE_WORDS } from "../../store/failure.ts";
import type { Score } from "../../store/score.ts";
import { inWorkCopy } from "../../store/source_files.ts";
import type { StoredRun } from "../../store/stored_run.ts";
import { count } from "../../system/collections.ts";
import { jsonText } from "../../system/files.ts";
import { dollars } from "../../system/text.ts";
import { promptTokens } from "../../system/tokens.ts";
import { plural } from "../../system/wording.ts";
import { callsIn, usdOfCall } from "../ablate/usage.ts";
import type { Texts } from "./edits.ts";
import type { Study } from "./search.ts";

/** These keep the dossier within one session's reach. The latest runs are shown. */
const MOST_RUNS = 12;
const EXCERPT = { short: 200, long: 600 };

function table(head: string[], rows: unknown[][]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join(
    "\n",
  );
}

function excerpt(text: string, length: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > length ? `${line.slice(0, length)}… (${text.length} characters)` : line;
}

/** Why it failed, but not which requirement: those bear the names of hidden tests. */
function outcomeOf({ passed, failure }: Score): string {
  return passed ? "passed" : `failed: it ${FAILURE_WORDS[failure ?? "other"]}`;
}

/** What was asked of a subagent and what it answered, what was written, and why a tool failed. */
function toolText(tool: ToolEvent, result: ToolResultEvent | undefined, work: string): string {
  const isWorded = tool.kind === "subagent" || tool.kind === "edit";
  const asked = `${tool.name} ${excerpt(inWorkCopy(tool.target, work), EXCERPT.short)}` +
    (isWorded ? ` ${excerpt(JSON.stringify(tool.input) ?? "", EXCERPT.long)}` : "");
  if (!result) return asked;
  if (!result.ok) return `${asked} → failed: ${excerpt(result.text, EXCERPT.short)}`;
  const isReport = tool.kind === "subagent";
  return `${asked} → ${
    isReport ? excerpt(result.text, EXCERPT.long) : `${result.text.length} characters`
  }`;
}

/** A line for each model call, with a subagent's calls below the one that started it. */
function stepLines(events: readonly AgentEvent[], work: string, prices: Prices): string[] {
  const calls = callsIn(events);
  const tools = events.filter((event) => event.type === "tool");
  const results = new Map(
    events.filter((event) => event.type === "tool_result").map((one) => [one.id, one]),
  );
  const isStarted = (thread: string | null): boolean => tools.some(({ id }) => id === thread);
  const linesOf = (thread: string | null): string[] =>
    calls.filter((call) => (isStarted(call.thread) ? call.thread : null) === thread).flatMap(
      (call) => {
        const usd = usdOfCall(call, prices);
        const own = tools.filter((tool) => tool.call === call.id);
        const did = own.map((tool) => toolText(tool, results.get(tool.id), work));
        const size = `${promptTokens(call.tokens)} in, ${call.tokens.output} out`;
        return [
          `- ${call.model}, ${dollars(usd)}, ${size}: ${did.join("; ") || "a message"}`,
          ...own.filter(({ id }) => id !== thread).flatMap(({ id }) => linesOf(id)).map((line) =>
            `  ${line}`
          ),
        ];
      },
    );
  return linesOf(null);
}

function runPage(run: StoredRun, prices: Prices): string {
  const score = run.readScore()!;
  const steps = [...run.readEvidence({ ...agentNamed(run.meta.agent), whole: true })]
    .flatMap(({ events }) => stepLines([...events], run.meta.work_path, prices));
  return [
    `# This run ${outcomeOf(score)}, and cost ${dollars(score.usd)}`,
    "## Conversation",
    ...run.readTurns().map(({ turn, prompt, text, usd }) =>
      `### Turn ${turn}, ${dollars(usd)}\n\nTo the agent:\n\n${prompt}\n\nThe agent:\n\n${text}`
    ),
    "## Steps",
    "Each is one model call, with its tokens and its tools. Those of a subagent are indented.",
    steps.join("\n") + "\n",
  ].join("\n\n");
}

function moneySections({ inventory }: Study, runs: readonly StoredRun[]): string[] {
  const { stages, activities = [] } = summarizeStages(runs.flatMap((run) => run.readTurns()), "");
  const mean = (usd: number | null): string => dollars(usd && usd / runs.length);
  const { parts, runs: counted } = inventory();
  return [
    "## The mean run's dollars, by what each call did",
    "`subagents` has their own calls, and the calls that started them.",
    table(["activity", "dollars"], activities.map(({ activity, usd }) => [activity, mean(usd)])),
    "## The same dollars, by the skill that was in force",
    "A subagent's calls count for the skill that started it, whatever skills it loads itself.",
    table(["stage", "dollars"], stages.map(({ stage, usd }) => [stage, mean(usd)])),
    `## The parts, over ${plural(counted, "run")}`,
    table(
      ["part", "bytes in every request", "runs that used it"],
      parts.filter(({ fired }) => fired !== null).map((
        { part, standing_bytes, fired },
      ) => [part, standing_bytes, fired]),
    ),
  ];
}

/** Of the models whose names begin as the worker's does. */
function priceSections({ campaign, spec }: Study): string[] {
  const [family] = spec.conditions.model.split("-");
  const rows = Object.entries(campaign.settings.prices.models)
    .filter(([model]) => model.startsWith(family) && !model.endsWith(LONG))
    .map(([model, { input, cache_read, output }]) => [model, input, cache_read, output]);
  return rows.length === 0 ? [] : [
    "## Dollars for a million tokens",
    table(["model", "input", "input from the cache", "output"], rows),
  ];
}

function ruleSections({ whole: { conformance } }: Study, scores: readonly Score[]): string[] {
  if (!conformance) return [];
  const judged = scores.flatMap((score) => score.conformance);
  const rows = Object.keys(conformance.rules ?? {}).map((name) => [
    name,
    ...["held", "broken"].map((kept) =>
      count(judged, ({ rule, result }) => rule === name && result === kept)
    ),
  ]);
  return [
    "## The workflow's own rules",
    table(["rule", "runs that held it", "runs that broke it"], rows),
    "A rule is a list of checks on the order of a run's steps. `/NAME` is the loading of a skill, `code` an edit " +
    "of a source file, and `tests` a run of the tests. `steps` defines the other names, where `text` is a regular " +
    "expression for a prompt or a command. A check with nothing to apply to breaks no rule.",
    jsonText(conformance),
  ];
}

/** Its files, by their paths. */
export function dossierOf(study: Study, texts: Texts): Texts {
  const runs = study.runs().sort((a, b) => a.meta.started_at.localeCompare(b.meta.started_at))
    .slice(-MOST_RUNS);
  const scores = runs.map((run) => run.readScore()!);
  const pathOf = (index: number): string => `runs/${index + 1}.md`;
  const summary = [
    `# ${plural(runs.length, "run")} of the workflow`,
    table(
      ["page", "outcome", "dollars", "turns"],
      scores.map((
        score,
        index,
      ) => [pathOf(index), outcomeOf(score), dollars(score.usd), score.turns]),
    ),
    ...moneySections(study, runs),
    ...priceSections(study),
    ...ruleSections(study, scores),
  ];
  return Object.fromEntries([
    ["summary.md", summary.join("\n\n")],
    ...runs.map((run, index) => [pathOf(index), runPage(run, study.campaign.settings.prices)]),
    ...Object.entries(texts).map(([path, text]) => [join("config", path), text]),
  ]);
}
