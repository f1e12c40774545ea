import { AGENTS } from "../agents/registry.ts";
import { HOST_RULE, hostSchema } from "../bench/hosts.ts";
import type { SettingsLayer } from "../bench/settings.ts";
import type { RunRequest } from "../run/plan/campaign.ts";
import { UsageError } from "../system/errors.ts";
import { MOST_AMOUNT } from "../system/limits.ts";
import { type Args, type Flag, FLAGS, jobsFlag, numberFlag, outFolder } from "./command.ts";

export const EXECUTABLE_FLAGS: Record<string, Flag> = Object.fromEntries(
  AGENTS.map(({ name, distribution }) => [name, {
    value: "PATH",
    variable: `FLOWBENCH_${name.toUpperCase()}`,
    help: distribution === undefined
      ? `the executable for --agent ${name}, where the config names none`
      : `the ${name} executable; default: the one on PATH, else a pinned one from npm`,
  }]),
);

export const NETWORK_FLAGS: Record<string, Flag> = {
  network: {
    value: "MODE",
    help: "sealed: only the model, your registries and --hosts; open: anything; default: sealed",
  },
  hosts: { value: "LIST", help: "what else a sealed network reaches, with commas between" },
};

/** For every command that runs the code of a repo, a pack or a worker. */
export const SANDBOX_FLAGS: Record<string, Flag> = {
  "no-sandbox": { help: "where no sandbox works, run without one, on an open network" },
  "require-sandbox": { help: "need the sandbox, whatever the settings and the bench" },
  ...NETWORK_FLAGS,
};

export const SHELL_FLAG: Record<string, Flag> = {
  shell: {
    value: "MODE",
    help: "open: any command; listed: an allow-list; default: open where a sandbox holds",
  },
};

/** For every command that makes its runs in lanes. */
export const LANE_FLAGS = {
  "jobs": {
    value: "N",
    variable: "MATRIX_JOBS",
    help: "lanes; default: 2, or in a decision as many as machine and provider bear",
  },
  "usd-per-run": {
    value: "USD",
    help: "a guess at a run's price, for the budget and its forecast while none is known",
  },
} satisfies Record<string, Flag>;

/** For every command that starts runs. */
export const RUN_FLAGS: Record<string, Flag> = {
  ...FLAGS,
  "agent": {
    value: "NAME",
    help: `override the config's agent: ${AGENTS.map(({ name }) => name).join(", ")}`,
  },
  "model": { value: "MODEL", help: "override the config's model, which makes a new arm" },
  "effort": { value: "LEVEL", help: "override the config's effort, which makes a new arm" },
  "no-meter": { help: "pass the model's traffic on unread, and give the agent the real key" },
  "po-agent": {
    value: "NAME",
    help:
      "the agent that plays the product owner; default: the campaign's, else the first worker's",
  },
  "po-model": { value: "MODEL", help: "the product owner's model" },
  "max-turns": { value: "N", help: "driver turns a run or milestone; default: 50" },
  "max-steps": { value: "N", help: "model calls a turn; default: 60" },
  "timeout": {
    value: "TIME",
    help: "wall time a run or milestone: minutes, or 90s, 40m, 2h; default: 40m",
  },
  "run-budget": {
    value: "USD",
    help: "a cap on one run's dollars; the run is scored as it stands",
  },
  ...SANDBOX_FLAGS,
  ...SHELL_FLAG,
  "keep-node-modules": {
    variable: "KEEP_NODE_MODULES",
    help: "keep the dependencies in work/<run>/",
  },
  ...EXECUTABLE_FLAGS,
};

const MINUTES_PER_UNIT: Record<string, number> = { s: 1 / 60, m: 1, h: 60 };

function minutesOf(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const match = /^(\d+\.?\d*|\.\d+)\s*(?:(s|m|h)(?:ec|in)?)?$/i.exec(text.trim());
  const [, amount, unit = "m"] = match ?? [];
  const minutes = Number(amount) * MINUTES_PER_UNIT[unit.toLowerCase()];
  if (minutes > 0 && minutes <= MOST_AMOUNT) return minutes;
  throw new UsageError(`--timeout is "${text}". Give minutes, or a time such as 90s, 40m or 2h.`);
}

export function shellFlag({ values: { shell } }: Args): SettingsLayer["shell"] {
  if (shell === undefined || shell === "open" || shell === "listed") return shell;
  throw new UsageError(`--shell is "${shell}". Give open or listed.`);
}

export function networkFlags({ values }: Args): Pick<SettingsLayer, "network" | "hosts"> {
  const { network } = values;
  if (network !== undefined && network !== "open" && network !== "sealed") {
    throw new UsageError(`--network is "${network}". Give open or sealed.`);
  }
  const hosts = values.hosts?.split(/[\s,]+/).filter(Boolean);
  const wrong = hosts?.find((host) => !hostSchema.safeParse(host).success);
  if (wrong) throw new UsageError(`--hosts has "${wrong}". Give ${HOST_RULE}.`);
  return { network, hosts };
}

export function sandboxFlags(args: Args): SettingsLayer {
  const { "require-sandbox": required, "no-sandbox": waived } = args.switches;
  if (required && waived) throw new UsageError("give --no-sandbox or --require-sandbox, not both.");
  return { requireSandbox: waived ? false : required, ...networkFlags(args) };
}

export function runRequest(args: Args): RunRequest {
  const { values, switches } = args;
  const count = (flag: string): number | undefined => numberFlag(args, flag, { whole: true });
  return {
    out: outFolder(args),
    rehearsal: switches.rehearse ?? false,
    tag: values.tag ?? null,
    flags: {
      agent: values.agent,
      model: values.model,
      effort: values.effort,
      poAgent: values["po-agent"],
      poModel: values["po-model"],
      maxTurns: count("max-turns"),
      maxSteps: count("max-steps"),
      timeoutMinutes: minutesOf(values.timeout),
      runBudgetUsd: numberFlag(args, "run-budget"),
      budgetUsd: numberFlag(args, "budget"),
      jobs: jobsFlag(args),
      shell: shellFlag(args),
      meter: switches["no-meter"] ? false : undefined,
      ...sandboxFlags(args),
    },
    executables: executablesOf(args),
    keepNodeModules: switches["keep-node-modules"] ?? false,
    usdPerRun: numberFlag(args, "usd-per-run"),
  };
}

export function executablesOf({ values }: Args): RunRequest["executables"] {
  return Object.fromEntries(AGENTS.map(({ name }) => [name, values[name]]));
}
