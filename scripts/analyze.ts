import { resolve } from "@std/path";
import type { Dataset } from "../lib/analysis/dataset/dataset.ts";
import { loadRuns } from "../lib/analysis/dataset/load_campaign.ts";
import { loadTable } from "../lib/analysis/dataset/load_table.ts";
import { ruleNamed } from "../lib/analysis/fixed/terms.ts";
import { analyze, type Results } from "../lib/analysis/results.ts";
import { publish } from "../lib/report/publish.ts";
import { decisionNamed, latestTag } from "../lib/store/decisions.ts";
import { listRuns, outPath, runsFolder } from "../lib/store/out_folder.ts";
import { loadRegistration, type Registration } from "../lib/store/registration.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import {
  type Args,
  type Command,
  FLAGS,
  numberFlag,
  outFolder,
  SAVING_FLAG,
  shareFlag,
} from "../lib/ui/command.ts";
import { note, printResult } from "../lib/ui/print.ts";

function runsOf(args: Args): Dataset {
  const out = outFolder(args);
  const { decision } = args.values;
  const tag = decision === undefined
    ? latestTag(out, args.values.tag ?? null)
    : decisionNamed(out, "decision", decision).tag;
  const dataset = loadRuns(out, { tag, rehearsal: args.switches.rehearse });
  if (dataset.runs.length > 0 || dataset.excluded.some(({ status }) => status !== "other tag")) {
    return dataset;
  }
  if (dataset.excluded.length > 0) {
    const { id, cause } = dataset.excluded[0];
    const wanted = tag ? `tagged ${tag}` : "without a tag";
    throw new UsageError(
      `${runsFolder(out)} has no run ${wanted} (${id}: ${cause}). Choose runs with --tag.`,
    );
  }
  const wayOut = !args.switches.rehearse && listRuns(outPath(out, "rehearsal")).length > 0
    ? "There is a rehearsal: add --rehearse to analyze it."
    : "Make some with `flowbench matrix`, name their folder with --out, or give a CSV with --table.";
  throw new UsageError(`${runsFolder(out)} has no runs. ${wayOut}`);
}

async function tableOf(args: Args, registration: Registration | null): Promise<Dataset> {
  if (args.values.tag || args.values.decision) {
    const flag = args.values.tag ? "--tag (or RUN_TAG)" : "--decision";
    throw new UsageError(`${flag} selects run folders. With --table, leave it out.`);
  }
  const cells = registration?.matrix ?? [];
  const known = {
    tasks: cells.map(({ task }) => task),
    arms: cells.map(({ config }) => config),
  };
  const dataset = await loadTable(args.values.table!, known);
  return { ...dataset, rehearsal: dataset.rehearsal || args.switches.rehearse === true };
}

/** A decision is replayed on its own terms, so a choice that could only change it is refused. */
function requireChoicesInUse({ values }: Args, results: Results): void {
  const { decisions, comparisons } = results;
  if (decisions.length === 0 || comparisons.length > decisions.length) return;
  const isSameBaseline = decisions.some(({ baseline }) => baseline === results.baseline);
  if (isSameBaseline && (values.rule ?? values.saving) === undefined) return;
  throw new UsageError(
    `these runs were made by \`decide\`, against ${decisions[0].baseline} and by its own rule. ` +
      "Leave --baseline, --rule and --saving out.",
  );
}

export const command: Command = {
  usage: "",
  details:
    "Prints the verdict on each config against the baseline, and writes results.json, results.md, " +
    "results.html and runs.csv.\nA preregister.jsonc in the --out folder sets the rule.",
  positionals: [0, 0],
  flags: {
    baseline: {
      value: "CONFIG",
      help: "what the others are compared with; default: the registered one, or bare",
    },
    table: {
      value: "FILE",
      help: "read the runs from a CSV with the columns task,config,passed,usd",
    },
    gate: { help: "exit 1 unless every candidate survives the rule" },
    rule: { value: "RULE", help: "default or superclaude; default: the registered one" },
    ...SAVING_FLAG,
    k: { value: "N", help: "the k of pass@k and pass^k; default: 3" },
    decision: {
      value: "N",
      help: "the runs of this decision in `history`; default: the latest runs",
    },
    tag: FLAGS.tag,
    out: FLAGS.out,
    rehearse: { help: "analyze the rehearsal in <out>/rehearsal/" },
    json: FLAGS.json,
  },
  async run(args: Args): Promise<number> {
    const { baseline, table } = args.values;
    const { gate } = args.switches;
    const rule = ruleNamed(args.values.rule);
    const saving = shareFlag(args, "saving");
    const k = numberFlag(args, "k", { whole: true });
    const registration = loadRegistration(resolve(args.values.out ?? "."));
    const dataset = table === undefined ? runsOf(args) : await tableOf(args, registration);
    const analysis = analyze(dataset, { baseline, rule, saving, k, registration });
    const { results } = analysis;
    requireChoicesInUse(args, results);
    printResult(args, results, await publish(analysis, outFolder(args), { gate, table }));
    if (!gate || results.gate_passed) return EXIT.done;
    const failed = results.comparisons.filter(({ gate }) => !gate.survives);
    const names = failed.map(({ config }) => config).join(", ");
    const cause = failed.length > 0 ? `${names} did not survive` : "there is no candidate";
    note(`The gate fails: ${cause}.`);
    return EXIT.failed;
  },
};
