import { Trials } from "../lib/campaign/trials.ts";
import { configToProbe, probeRouting } from "../lib/diagnostics/routing_probe.ts";
import { probePrompts } from "../lib/diagnostics/routing_prompts.ts";
import type { SkillRouting } from "../lib/diagnostics/routing_rates.ts";
import {
  checkBase,
  checkConfig,
  checkReference,
  type Validation,
  type ValidationCheck,
} from "../lib/diagnostics/validation.ts";
import { outPath } from "../lib/store/out_folder.ts";
import { EXIT, UsageError } from "../lib/system/errors.ts";
import { makeFolder } from "../lib/system/files.ts";
import { interruptSignal } from "../lib/system/interrupt.ts";
import { unknownName } from "../lib/system/suggest.ts";
import { plain } from "../lib/system/text.ts";
import { type Args, type Command, numberFlag } from "../lib/ui/command.ts";
import { note, print, printResult } from "../lib/ui/print.ts";
import { LANE_FLAGS, RUN_FLAGS } from "../lib/ui/run_flags.ts";
import { campaignOf } from "./shared/open_campaign.ts";

/** The steps that make no run. */
const CHECKS = ["1", "2"];
const STEPS = [...CHECKS, "3", "4", "5", "routing"];
const MOST_PROBES = 1000;

interface StepResult {
  checks: ValidationCheck[];
  skills?: SkillRouting[];
}

async function runStep(step: string, validation: Validation, args: Args): Promise<StepResult> {
  if (step === "1") return { checks: await checkReference(validation) };
  if (step === "2") return { checks: await checkBase(validation) };
  if (step !== "routing") return { checks: await checkConfig(step, validation) };
  const config = configToProbe(validation, args.values.config);
  const probes = numberFlag(args, "probes", { whole: true, most: MOST_PROBES });
  const file = args.values.prompts;
  if (file) return await probePrompts(validation, { config, file, probes: probes ?? 1 });
  return { checks: await probeRouting(validation, { config, probes: probes ?? 3 }) };
}

export const command: Command = {
  usage: "[STEP…]",
  details: `Checks a task and the set-up, and appends to validation.log. Steps 1 to 5 by default:
  1        the reference solution passes everything
  2        the untouched repo fails every requirement, with its suite green
  3, 4, 5  one run each of the configs that bench.jsonc names; these cost money unless rehearsed
  routing  one-turn runs that count which skill is chosen under each wiring; with --prompts,
           each skill's recall and false alarms`,
  positionals: [0, Infinity],
  flags: {
    config: { value: "CONFIG", help: "for routing; default: that of step 4" },
    probes: { value: "N", help: "for routing: runs for each wiring (3), or each prompt (1)" },
    prompts: {
      value: "FILE",
      help: "for routing: prompts that should and should not load each skill",
    },
    budget: { value: "USD", help: "the most that this command's runs may cost" },
    ...LANE_FLAGS,
    ...RUN_FLAGS,
  },
  async run(args: Args): Promise<number> {
    const stray = args.positionals.find((step) => !STEPS.includes(step));
    if (stray) throw new UsageError(unknownName("step", stray, STEPS));
    if (args.values.prompts && !args.positionals.includes("routing")) {
      throw new UsageError(
        "--prompts is for one step. Use `flowbench validate routing --prompts FILE`.",
      );
    }
    const onlyChecks = args.positionals.length > 0 &&
      args.positionals.every((step) => CHECKS.includes(step));
    const campaign = await campaignOf(args, onlyChecks ? "checks" : "runs");
    const signal = interruptSignal();
    const validation = {
      campaign,
      task: campaign.bench.task(args.values.task),
      signal,
      trials: new Trials(campaign, signal),
    };
    const steps = args.positionals.length > 0
      ? args.positionals
      : [...CHECKS, ...Object.keys(campaign.bench.validate)];
    const log = outPath(makeFolder(campaign.out), "validation");
    const printLine = args.switches.json ? note : print;
    const checks = [];
    let skills: SkillRouting[] | undefined;
    for (const step of steps) {
      const result = await runStep(step, validation, args);
      skills ??= result.skills;
      for (const { ok, text } of result.checks) {
        const mark = campaign.rehearsal && !CHECKS.includes(step) ? " (rehearsed)" : "";
        const line = `${ok ? "PASS" : "FAIL"} ${validation.task.name} step ${step}${mark}: ${text}`;
        printLine(line);
        Deno.writeTextFileSync(log, `${new Date().toISOString()} ${plain(line)}\n`, {
          append: true,
        });
        checks.push({ step, ok, text });
      }
    }
    const passed = checks.every(({ ok }) => ok);
    printResult(
      args,
      { task: validation.task.name, rehearsal: campaign.rehearsal, passed, checks, skills },
      passed ? "All passed." : "Some failed.",
    );
    return passed ? EXIT.done : EXIT.failed;
  },
};
