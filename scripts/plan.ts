import { resolve } from "@std/path";
import type { Entry } from "../lib/analysis/dataset/dataset.ts";
import { historyOf } from "../lib/analysis/dataset/load_runs.ts";
import { freeze, type TermChoices } from "../lib/analysis/fixed/freeze.ts";
import { chooseBaseline, matrixOf, ruleNamed } from "../lib/analysis/fixed/terms.ts";
import { forecastMatrix } from "../lib/analysis/forecast/forecast.ts";
import { REFERENCE_RATES } from "../lib/analysis/forecast/runs_needed.ts";
import { inputsOfMatrix } from "../lib/analysis/frozen_inputs.ts";
import { loadBench } from "../lib/bench/bench.ts";
import { readMatrix } from "../lib/bench/matrix_file.ts";
import { campaignSpend } from "../lib/campaign/spend.ts";
import { METRICS } from "../lib/metrics/registry.ts";
import { REHEARSAL_BANNER } from "../lib/report/document.ts";
import { forecastText } from "../lib/report/forecast_text.ts";
import { armOf } from "../lib/run/plan/arm.ts";
import { networkToRegister } from "../lib/run/plan/network_mode.ts";
import { settingsFor } from "../lib/run/plan/settings.ts";
import { chooseShell } from "../lib/run/plan/shell_policy.ts";
import type { Stratum } from "../lib/stats/exact_p.ts";
import {
  loadRegistration,
  looksProblem,
  type Registration,
  saveRegistration,
} from "../lib/store/registration.ts";
import { distinct } from "../lib/system/collections.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import {
  type Args,
  type Command,
  FLAGS,
  jobsFlag,
  numberFlag,
  outFolder,
  SAVING_FLAG,
  shareFlag,
} from "../lib/ui/command.ts";
import { printResult } from "../lib/ui/print.ts";
import { networkFlags, shellFlag } from "../lib/ui/run_flags.ts";

const REGISTER_FLAGS = {
  "rule": { value: "RULE", help: "to register: default or superclaude" },
  "margin": {
    value: "RATE",
    help: "to register: the fall in pass rate that is still no-worse, such as 10%",
  },
  "cost-ceiling": {
    value: "RATIO",
    help: "to register: the highest cost ratio at which a better config survives",
  },
  "saving": { ...SAVING_FLAG.saving, help: `to register: ${SAVING_FLAG.saving.help}` },
  "min-tasks": {
    value: "N",
    help: "to register: default: the matrix's tasks, or 20 for superclaude",
  },
  "min-reps": {
    value: "N",
    help: "to register: default: the matrix's reps, or 20 for superclaude",
  },
};

function rateFlag(args: Args, flag: string): number | undefined {
  const text = args.values[flag];
  if (text === undefined) return undefined;
  const [, digits, percent] = /^(\d+\.?\d*|\.\d+) ?(%?)$/.exec(text.trim()) ?? [];
  const rate = Number(digits) / (percent ? 100 : 1);
  if (rate < 1 && (rate > 0 || flag === "base-rate")) return rate;
  throw new UsageError(`--${flag} is "${text}". Give a share between 0 and 1, such as 0.3 or 30%.`);
}

function ratesOf(args: Args): Stratum<number> {
  const baseline = rateFlag(args, "base-rate") ?? REFERENCE_RATES.baseline;
  const effect = rateFlag(args, "effect") ??
    Math.min(REFERENCE_RATES.candidate - REFERENCE_RATES.baseline, 1 - baseline);
  const candidate = Number((baseline + effect).toFixed(9));
  if (candidate <= 1) return { baseline, candidate };
  throw new UsageError(
    `--effect ${effect} on a base rate of ${baseline} is over 100%. Lower it, or --base-rate.`,
  );
}

function looksOf(text: string): number[] {
  if (/^[1-9]\d*(\s*[, ]\s*[1-9]\d*)*$/.test(text.trim())) {
    return text.trim().split(/[\s,]+/).map(Number);
  }
  throw new UsageError(`--looks is "${text}". Give rising reps, such as 5,10,15,20.`);
}

function termsOf(
  args: Args,
  entries: readonly Entry[],
  registered: Registration | null,
): TermChoices {
  const stray = Object.keys(REGISTER_FLAGS).find((flag) => args.values[flag] !== undefined);
  if (stray && !args.switches.register) {
    throw new UsageError(`--${stray} is a term of the registration. Add --register.`);
  }
  const terms = {
    baseline: chooseBaseline(
      distinct(entries.map(({ arm }) => arm)),
      args.values.baseline ?? registered?.baseline,
    ),
    rule: ruleNamed(args.values.rule) ?? "default",
    looks: args.values.looks === undefined ? registered?.looks ?? [] : looksOf(args.values.looks),
    margin: rateFlag(args, "margin"),
    costCeiling: numberFlag(args, "cost-ceiling"),
    saving: shareFlag(args, "saving"),
    minTasks: numberFlag(args, "min-tasks", { whole: true }),
    minReps: numberFlag(args, "min-reps", { whole: true }),
  };
  const problem = looksProblem({ ...terms, matrix: matrixOf(entries) });
  if (problem) {
    throw new UsageError(`${args.values.looks ? "--looks" : "The registered looks"}: ${problem}.`);
  }
  return terms;
}

export const command: Command = {
  usage: "[FILE]",
  details: "Says what a matrix would cost and what it could show, and spends nothing.\n" +
    "--register also freezes it, with the rule and the hashes, in preregister.jsonc in the --out folder.",
  positionals: [0, 1],
  flags: {
    "baseline": { value: "CONFIG", help: "what the others are compared with; default: bare" },
    "base-rate": { value: "RATE", help: "the baseline's pass rate to reckon with; default: 60%" },
    "effect": { value: "RATE", help: "the gain in pass rate worth finding; default: 30%" },
    "budget": { value: "USD", help: "say what this much buys" },
    "usd-per-run": {
      value: "USD",
      help: "a guess at the price of configs that have no earlier run",
    },
    "jobs": { value: "N", variable: "MATRIX_JOBS", help: "lanes; default: 2" },
    "looks": {
      value: "REPS",
      help: "stop a decided comparison early at these reps, such as 5,10,15,20",
    },
    "register": { help: "write preregister.jsonc, which matrix and analyze then follow" },
    ...REGISTER_FLAGS,
    "agent": { value: "NAME", help: "as it will be given to matrix" },
    "model": { value: "NAME", help: "as it will be given to matrix" },
    "effort": { value: "LEVEL", help: "as it will be given to matrix" },
    "shell": { value: "MODE", help: "as it will be given to matrix" },
    "network": { value: "MODE", help: "as it will be given to matrix" },
    "hosts": { value: "LIST", help: "as it will be given to matrix" },
    task: FLAGS.task,
    tag: FLAGS.tag,
    bench: FLAGS.bench,
    out: FLAGS.out,
    json: FLAGS.json,
    "rehearse": { help: "take the earlier runs from <out>/rehearsal/" },
  },
  async run(args: Args): Promise<number> {
    const { register, rehearse = false } = args.switches;
    const folder = resolve(args.values.out ?? ".");
    const bench = await loadBench(args.values.bench, METRICS);
    const lines = readMatrix(args.positionals[0], bench, { task: args.values.task });
    const { agent, model, effort } = args.values;
    const { settings, typed, choosesLanes } = settingsFor(bench, {
      agent,
      model,
      effort,
      shell: shellFlag(args),
      ...networkFlags(args),
    });
    const configs = distinct(lines.map(({ config }) => config));
    const arms = new Map(
      configs.map((config) => [config, armOf(bench.config(config), { bench, typed }).arm]),
    );
    const entries = lines.map(({ config, task, rep }) => ({ arm: arms.get(config)!, task, rep }));
    const terms = termsOf(args, entries, register ? null : loadRegistration(folder));
    const place = { out: outFolder(args), rehearsal: rehearse, tag: args.values.tag ?? null };
    const history = historyOf(place.out, place);
    const spent = campaignSpend(place, settings.prices);
    const budget = numberFlag(args, "budget") ?? settings.budgetUsd;
    const forecast = forecastMatrix(entries, {
      ...terms,
      ...history,
      rates: ratesOf(args),
      jobs: jobsFlag(args) ?? settings.jobs,
      usdPerRun: numberFlag(args, "usd-per-run"),
      budget: budget === undefined ? undefined : { usd: budget, spent },
    });
    let registration = null;
    if (register) {
      // The matrix may run on another machine, so the mode need not work on this one.
      const shell = settings.shell ?? await chooseShell(undefined);
      const network = await networkToRegister({ settings, typed, choosesLanes });
      const frozen = await inputsOfMatrix(lines, { bench, typed, shell, network });
      registration = saveRegistration(folder, freeze(entries, terms, frozen));
    }
    const text = [
      rehearse && REHEARSAL_BANNER,
      forecastText(forecast),
      registration && `Registered in ${registration}.`,
    ];
    printResult(
      args,
      { rehearsal: rehearse, ...forecast, registration },
      text.filter(Boolean).join("\n\n"),
    );
    return EXIT.done;
  },
};
