import { join } from "@std/path";
import { z } from "zod";
import type { Agent, OwnCommand } from "../agents/agent.ts";
import { locateCommand, runsOwnCommand, versionOf } from "../agents/locate.ts";
import { agentNamed, AGENTS } from "../agents/registry.ts";
import { type Bench, loadBench } from "../bench/bench.ts";
import type { Settings } from "../bench/settings.ts";
import type { ToolchainProgram } from "../languages/language.ts";
import { allPrograms } from "../languages/registry.ts";
import { METRICS } from "../metrics/registry.ts";
import { isFetched, remedyFor, verifyPack } from "../packs/store.ts";
import { exposedBy } from "../run/plan/bench_sandbox.ts";
import { openCampaign, type RunRequest } from "../run/plan/campaign.ts";
import { settingsFor } from "../run/plan/settings.ts";
import { Asker } from "../run/questions/asker.ts";
import { capture } from "../sandbox/capture.ts";
import { probeSandbox } from "../sandbox/probe.ts";
import { messageOf } from "../system/errors.ts";
import { makeFolder, remove, writeAtomic } from "../system/files.ts";
import { cachePath, tempFolder, which } from "../system/places.ts";
import { lastLines, runTool } from "../system/shell.ts";
import { spentDollars } from "../system/text.ts";
import { hiddenHome } from "../workspace/hidden_paths.ts";
import { bareWorkspace } from "../workspace/workspace.ts";

/** `missing` stops every run; a `warning` stops some, or weakens them. */
interface Diagnosis {
  name: string;
  state: "ok" | "warning" | "missing";
  detail: string;
}

type Outcome = Omit<Diagnosis, "name">;

const QUESTION = {
  subject: "login",
  prompt: "Answer with ok set to true.",
  schema: z.object({ ok: z.boolean() }),
  rehearsed: { ok: true },
};

async function askOnce(bench: Bench, request: RunRequest, signal: AbortSignal): Promise<Outcome> {
  using out = tempFolder();
  try {
    const campaign = await openCampaign(bench, { ...request, out: out.path }, "questions");
    const asker = await Asker.open(campaign, { purpose: "doctor", signal });
    const reply = await asker.ask(QUESTION);
    if ("problem" in reply) return { state: "missing", detail: reply.problem };
    const { agent, model } = asker.role;
    const answered = `${agent.name} with ${model} answered, for ${spentDollars(reply.usd, false)}`;
    return reply.meter === "unmetered"
      ? { state: "warning", detail: `${answered}, but the call was not metered` }
      : { state: "ok", detail: `${answered}, through the meter` };
  } catch (error) {
    signal.throwIfAborted();
    return { state: "missing", detail: messageOf(error) };
  }
}

/** Puts one question to the user's model, as a run would. If that fails, it asks with no meter. */
async function tryLogin(
  bench: Bench,
  request: RunRequest,
  signal: AbortSignal,
): Promise<Outcome> {
  const metered = await askOnce(bench, request, signal);
  if (metered.state !== "missing") return metered;
  const plain = await askOnce(
    bench,
    { ...request, flags: { ...request.flags, meter: false } },
    signal,
  );
  const verdict = plain.state === "missing"
    ? "It fails without the meter too."
    : 'It works only without the meter. Give --no-meter, or "meter": false in your settings.';
  return { state: "missing", detail: `${metered.detail}\n${verdict}` };
}

const SECONDS = 30;
const WAY_OUT = "Put the real program's folder first on PATH, or add what it reads to `expose`.";

function toolchainsOnPath(): ToolchainProgram[] {
  return allPrograms().filter(({ name }) => which(name));
}

/** Starts a program as a check would: sandboxed, in a fresh home, with no network. */
async function tryInSandbox(
  { name, printsVersion }: ToolchainProgram,
  settings: Settings,
): Promise<Omit<Diagnosis, "name">> {
  using scratch = tempFolder();
  const { sandbox } = await probeSandbox();
  const { work, env, access } = bareWorkspace(join(scratch.path, "app"), {
    sandbox: { ...sandbox, hide: [hiddenHome()], expose: exposedBy(settings) },
    network: false,
  });
  const argv = ["/bin/sh", "-c", [name, ...printsVersion].join(" ")];
  const ran = await capture({ argv, cwd: work, env, sandbox, access }, { seconds: SECONDS });
  const said = lastLines(ran.output, 2).replaceAll("\n", " ");
  if (ran.code === 0) return { state: "ok", detail: said };
  return { state: "warning", detail: `${which(name)} fails there: ${said}. ${WAY_OUT}` };
}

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

async function checkAgent(
  { name, distribution }: Agent,
  given: string | undefined,
): Promise<Outcome> {
  const path = which(given ?? name);
  if (path) return { state: "ok", detail: `${await versionOf(path, distribution)} at ${path}` };
  if (given) return { state: "missing", detail: `${given} is not an executable. Fix --${name}.` };
  return { state: "ok", detail: "not on PATH; a pinned one is installed from npm on first use" };
}

function checkLogin(agent: Agent, bench: Bench | null): Outcome {
  const login = agent.findLogin?.();
  if (login) return { state: "ok", detail: `${login} (found; --login tries it)` };
  const { agent: worker, poAgent = worker } = settingsFor(bench).settings;
  return [worker, poAgent].map(agentNamed).includes(agent)
    ? {
      state: "warning",
      detail: "none found. Log in with the CLI or set its API key; --rehearse needs neither.",
    }
    : { state: "ok", detail: `none found; only live runs on ${agent.name} need one` };
}

function checkCommand(own: OwnCommand): Outcome {
  try {
    return { state: "ok", detail: locateCommand(own).executable };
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
  for (const agent of AGENTS.filter((agent) => !runsOwnCommand(agent))) {
    await check(agent.name, () => checkAgent(agent, options.executables[agent.name]));
    await check(`${agent.name} login`, () => checkLogin(agent, bench));
  }
  for (const { name } of AGENTS.filter(runsOwnCommand)) {
    const given = options.executables[name];
    if (given) await check(name, () => checkCommand({ argv: [given], root: "." }));
  }
  for (const { name, command } of bench?.configs ?? []) {
    if (!command) continue;
    const own = { argv: command, root: bench?.root ?? "." };
    await check(`command of ${name}`, () => checkCommand(own));
  }
  for (const pack of bench?.packs ?? []) await check(`pack ${pack.name}`, () => checkPack(pack));
  if (options.triesLogin && bench) {
    await check("login", () => tryLogin(bench!, options, options.signal));
  }
  return found;
}
