import type { Agent, OwnCommand } from "../agents/agent.ts";
import { agentNamed, AGENTS, OWN_COMMAND } from "../agents/registry.ts";
import { versionOf } from "../agents/locate.ts";
import { type Bench, loadBench } from "../bench/bench.ts";
import { isFetched, remedyFor, verifyPack } from "../packs/store.ts";
import { messageOf } from "../system/errors.ts";
import { makeFolder, remove, writeAtomic } from "../system/files.ts";
import { cachePath, tempFolder, which } from "../system/places.ts";
import { probeSandbox } from "../sandbox/probe.ts";
import { runTool } from "../system/shell.ts";
import type { RunRequest } from "../run/plan/campaign.ts";
import { settingsFor } from "../run/plan/settings.ts";
import { METRICS } from "../metrics/registry.ts";
import type { Diagnosis } from "./diagnosis.ts";
import { tryLogin } from "./login_trial.ts";
import { toolchainsOnPath, tryInSandbox } from "./toolchains.ts";

type Outcome = Omit<Diagnosis, "name">;

const TOOLS = [
  {
    name: "git",
    least: "2.32",
    remedy: "Install it with your package manager, or `xcode-select --install` on macOS.",
  },
  { name: "node", least: "20.8", remedy: "Install Node.js 20 or later." },
  { name: "npm", least: "8", remedy: "It comes with Node.js." },
  { name: "bash", least: "3", remedy: "Install it with your package manager." },
];

async function checkTool({ name, least, remedy }: typeof TOOLS[number]): Promise<Outcome> {
  if (which(name) === null) return { state: "missing", detail: `not on PATH. ${remedy}` };
  const version = /\d+\.\d+\.\d+/.exec((await runTool([name, "--version"])).stdout)?.[0] ?? "0";
  const recent = version.localeCompare(least, "en", { numeric: true }) >= 0;
  return recent
    ? { state: "ok", detail: version }
    : { state: "missing", detail: `${version} is older than ${least}. ${remedy}` };
}

function checkFolders(): Outcome {
  using scratch = tempFolder();
  writeAtomic(`${makeFolder(cachePath())}/probe`, scratch.path);
  remove(cachePath("probe"));
  return { state: "ok", detail: cachePath() };
}

async function checkAgent(name: string, given: string | undefined): Promise<Outcome> {
  const path = which(given ?? name);
  if (path) return { state: "ok", detail: `${await versionOf(path)} at ${path}` };
  if (given) return { state: "missing", detail: `${given} is not an executable. Fix --${name}.` };
  return { state: "ok", detail: "not on PATH; a pinned one is installed from npm on first use" };
}

function checkLogin(agent: Agent, bench: Bench | null): Outcome {
  const login = agent.findLogin();
  if (login) return { state: "ok", detail: `${login} (found; --login tries it)` };
  const { agent: worker, poAgent = worker } = settingsFor(bench).settings;
  return [worker, poAgent].map(agentNamed).includes(agent)
    ? {
      state: "warning",
      detail: "none found. Log in with the CLI or set its API key; --rehearse needs neither.",
    }
    : { state: "ok", detail: `none found; only live runs on ${agent.name} need one` };
}

async function checkCommand(given: string | undefined, own?: OwnCommand): Promise<Outcome> {
  try {
    return { state: "ok", detail: (await OWN_COMMAND.locate(given, own)).executable };
  } catch (error) {
    return { state: "warning", detail: messageOf(error) };
  }
}

function checkPack(pack: Bench["packs"][number]): Outcome {
  const missing = pack.needs?.find((program) => which(program) === null);
  if (missing) {
    return {
      state: "warning",
      detail: `it needs ${missing} on PATH. Install that before you use this pack.`,
    };
  }
  if (!isFetched(pack)) {
    return {
      state: "ok",
      detail: `fetched on first use, or by \`flowbench packs fetch ${pack.name}\``,
    };
  }
  const faults = verifyPack(pack);
  return faults.length === 0
    ? { state: "ok", detail: "verified" }
    : { state: "warning", detail: `${faults[0]}. ${remedyFor(pack)}` };
}

/** Looks at the machine and the bench. Unless it is to try the login, it installs only the sandbox. */
export async function diagnose(
  options: RunRequest & { bench?: string; triesLogin: boolean; signal: AbortSignal },
): Promise<Diagnosis[]> {
  const found: Diagnosis[] = [];
  const check = async (name: string, look: () => Outcome | Promise<Outcome>): Promise<void> => {
    try {
      found.push({ name, ...await look() });
    } catch (error) {
      found.push({ name, state: "missing", detail: messageOf(error) });
    }
  };
  for (const tool of TOOLS) await check(tool.name, () => checkTool(tool));
  await check("cache", checkFolders);
  let bench = null as Bench | null;
  await check("bench", async () => {
    bench = await loadBench(options.bench, METRICS);
    bench.taskNames.forEach((name) => bench?.task(name));
    return {
      state: "ok",
      detail: `${bench.name}: tasks ${bench.taskNames.join(", ") || "none yet"}`,
    };
  });
  await check("sandbox", async () => {
    const { works, overlays, problem } = await probeSandbox();
    if (works) {
      return {
        state: "ok",
        detail: overlays ? "works, with overlays" : "works; dependencies are copied for each run",
      };
    }
    return {
      state: settingsFor(bench).settings.requireSandbox === false ? "warning" : "missing",
      detail: `${problem}`,
    };
  });
  for (const program of (await probeSandbox()).works ? toolchainsOnPath() : []) {
    const name = `${program.name} in the sandbox`;
    await check(name, () => tryInSandbox(program, settingsFor(bench).settings));
  }
  for (const agent of AGENTS.filter((agent) => agent !== OWN_COMMAND)) {
    await check(agent.name, () => checkAgent(agent.name, options.executables[agent.name]));
    await check(`${agent.name} login`, () => checkLogin(agent, bench));
  }
  const given = options.executables[OWN_COMMAND.name];
  if (given) await check(OWN_COMMAND.name, () => checkCommand(given));
  for (const { name, command } of bench?.configs ?? []) {
    if (!command) continue;
    const own = { argv: command, root: bench?.root ?? "." };
    await check(`command of ${name}`, () => checkCommand(undefined, own));
  }
  for (const pack of bench?.packs ?? []) await check(`pack ${pack.name}`, () => checkPack(pack));
  if (options.triesLogin && bench) {
    await check("login", () => tryLogin(bench!, options, options.signal));
  }
  return found;
}
