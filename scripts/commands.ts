import type { CommandTable } from "../lib/ui/command.ts";

export const COMMANDS: CommandTable = {
  demo: {
    summary: "from a small repo to a verdict, rehearsed with no account",
    load: () => import("./demo.ts"),
  },
  doctor: {
    summary: "what is missing on this machine, and how to get it",
    load: () => import("./doctor.ts"),
  },
  mine: {
    summary: "checked tasks from a repo's history, with no account",
    load: () => import("./mine.ts"),
  },
  init: { summary: "write a new bench", load: () => import("./init.ts") },
  task: { summary: "add, draft, check and list tasks", load: () => import("./task.ts") },
  validate: {
    summary: "check the oracle and each config's set-up",
    load: () => import("./validate.ts"),
  },
  packs: {
    summary: "add, list, fetch, pin and verify workflow packs",
    load: () => import("./packs.ts"),
  },
  prep: { summary: "make a wired work copy", load: () => import("./prep.ts") },
  run: { summary: "one run of a config", load: () => import("./run.ts") },
  plan: { summary: "a matrix's price and power, before spending", load: () => import("./plan.ts") },
  matrix: {
    summary: "many runs, in lanes; run it again to resume",
    load: () => import("./matrix.ts"),
  },
  decide: {
    summary: "compare configs within a budget, and stop when the answer is in",
    load: () => import("./decide.ts"),
  },
  history: { summary: "the decisions so far, oldest first", load: () => import("./history.ts") },
  ablate: {
    summary: "what each part of a config costs, and which can go",
    load: () => import("./ablate.ts"),
  },
  improve: {
    summary: "find a cheaper version of a config, and prove it on held-out tasks",
    load: () => import("./improve.ts"),
  },
  status: { summary: "a matrix's progress", load: () => import("./status.ts") },
  merge: { summary: "join the outputs of several machines", load: () => import("./merge.ts") },
  analyze: { summary: "the verdict and its report", load: () => import("./analyze.ts") },
  review: {
    summary: "a model's blind opinion on which passing change is better",
    load: () => import("./review.ts"),
  },
  show: { summary: "one run in full, or two side by side", load: () => import("./show.ts") },
  export: {
    summary: "one run as a trajectory for other viewers",
    load: () => import("./export.ts"),
  },
  finalize: { summary: "score stored runs again", load: () => import("./finalize.ts") },
  reaccount: { summary: "rebuild stored runs' ledgers", load: () => import("./reaccount.ts") },
  retag: {
    summary: "set runs aside, keeping their spend visible",
    load: () => import("./retag.ts"),
  },
  skill: {
    summary: "a skill that teaches your agent to drive flowbench",
    load: () => import("./skill.ts"),
  },
  completions: {
    summary: "shell completions for bash, zsh or fish",
    async load() {
      const { completionsCommand } = await import("./completions.ts");
      return { command: completionsCommand(COMMANDS) };
    },
  },
};

export function overview(): string {
  return [
    "flowbench: does a coding-agent workflow earn its cost on your code?",
    "",
    "Usage: flowbench COMMAND [OPTIONS]",
    "",
    ...Object.entries(COMMANDS).map(([name, { summary }]) => `  ${name.padEnd(13)}${summary}`),
    "",
    "`flowbench COMMAND --help` shows a command's options, and `flowbench --version` the version.",
    "Exit codes: 0 done, 1 a check failed or a run is invalid, 2 bad usage or input, 3 blocked, 130 interrupted.",
  ].join("\n");
}
