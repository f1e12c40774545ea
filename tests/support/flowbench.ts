import { delimiter, join } from "node:path";
import { after } from "node:test";
import type { Distribution } from "../../lib/agents/agent.ts";
import { distribution } from "../../lib/agents/claude/claude.ts";
import { COPILOT } from "../../lib/agents/copilot/copilot.ts";
import { GEMINI } from "../../lib/agents/gemini/gemini.ts";
import { CODEX } from "../../lib/agents/codex/codex.ts";
import { pinnedExecutable } from "../../lib/agents/locate.ts";
import { OPENCODE } from "../../lib/agents/opencode/opencode.ts";
import { ownPath } from "../../lib/bench/embedded.ts";
import { NETWORK_VARIABLES } from "../../lib/sandbox/environment.ts";
import { pickVariables } from "../../lib/system/environment.ts";
import { draftPath, exists, makeFolder, realPath, remove } from "../../lib/system/files.ts";
import { hashValue } from "../../lib/system/hash.ts";
import { npmTool } from "../../lib/system/npm_tool.ts";
import { cachePath, homeFolder, pathEntries } from "../../lib/system/places.ts";
import { FAR_LOOPBACK } from "./loopback.ts";
import { has } from "./needs.ts";

export const DUMMY_KEY = "sk-test-dummy-5f1c9a7e3b";

const LOOPBACK = ["127.0.0.1", FAR_LOOPBACK];

const scratchRoot = realPath(Deno.makeTempDirSync({ prefix: "flowbench-test-" }));
after(() => remove(scratchRoot));

/** A new empty folder, removed when the test file ends. */
export function scratch(name = "case"): string {
  return makeFolder(join(Deno.makeTempDirSync({ dir: scratchRoot }), name));
}

/** An agent CLI as npm has it. Tests never use one that this machine happens to hold. */
export function pinned(cli: Distribution = distribution()): Promise<string> {
  return pinnedExecutable(cli);
}

/** These are large, so a test gets one only by naming it in its arguments or in `hosts`. */
const ON_DEMAND = { opencode: OPENCODE, codex: CODEX, copilot: COPILOT, gemini: GEMINI };

function writeScript(path: string, lines: string[]): string {
  if (exists(path)) return path;
  const draft = draftPath(path);
  Deno.writeTextFileSync(draft, ["#!/bin/sh", ...lines, ""].join("\n"), { mode: 0o755 });
  Deno.renameSync(draft, path);
  return path;
}

/**
 * The pinned CLI, with all but loopback sent to a port that cannot be opened.
 * It lies where the sandbox shows it.
 */
async function offline(cli: Distribution): Promise<string> {
  const proxies = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"]
    .flatMap((name) => [name, name.toLowerCase()]);
  const lines = [
    `export ${proxies.map((name) => `${name}=http://127.0.0.1:0`).join(" ")}`,
    "export NO_PROXY=127.0.0.1 no_proxy=127.0.0.1 npm_config_offline=true",
    `exec '${await pinned(cli)}' "$@"`,
  ];
  return writeScript(
    join(await npmTool(cli.npm), "node_modules", `offline-${hashValue(lines).slice(0, 8)}`),
    lines,
  );
}

function absent(name: string): string {
  return writeScript(join(scratchRoot, `absent-${name}`), [
    'case "$1" in --*version) echo 0.0.0; exit ;; esac',
    `echo 'This test must pass hosts: ["${name}"].' >&2; exit 1`,
  ]);
}

async function hostVariables(hosts: readonly string[]): Promise<Record<string, string>> {
  const variables: Record<string, string> = { FLOWBENCH_CLAUDE: await pinned() };
  for (const [name, cli] of Object.entries(ON_DEMAND)) {
    variables[`FLOWBENCH_${name.toUpperCase()}`] = hosts.includes(name)
      ? await offline(cli)
      : absent(name);
  }
  return variables;
}

export interface Options {
  cwd: string;
  /** A scripted server. Without one, flowbench gets no key and no endpoint. */
  model?: { url: string };
  /** The agents besides Claude Code, where a config and not an argument names it. */
  hosts?: string[];
  /** Added last; an empty value removes a variable. */
  env?: Record<string, string>;
  /** In place of the binary under test, or of `deno run main.ts` where there is none. */
  command?: string[];
}

export interface Outcome {
  code: number;
  stdout: string;
  stderr: string;
  /** Both, for assertion messages. */
  output: string;
  // deno-lint-ignore no-explicit-any
  json(): any;
}

export function flowbenchCommand(): string[] {
  const binary = Deno.env.get("FLOWBENCH_TEST_BINARY");
  const fromSource = [
    "run",
    "-A",
    "--no-check",
    "--config",
    join(ownPath(), "deno.json"),
    join(ownPath(), "main.ts"),
  ];
  return binary ? [binary] : [Deno.execPath(), ...fromSource];
}

function denoDir(): string {
  const cache = Deno.build.os === "darwin"
    ? join(homeFolder(), "Library/Caches")
    : join(cachePath(), "..");
  return Deno.env.get("DENO_DIR") ?? join(cache, "deno");
}

/**
 * A cleared environment with a fresh home, the shared cache, and no way to any model but a scripted
 * one.
 */
export async function testEnvironment(
  { model, env, hosts = [] }: Omit<Options, "cwd">,
): Promise<Record<string, string>> {
  const all: Record<string, string> = {
    // npm may need these to reach its registry.
    ...pickVariables([...NETWORK_VARIABLES, "npm_config_registry", "LANG"]),
    npm_config_userconfig: join(homeFolder(), ".npmrc"),
    npm_config_cache: join(homeFolder(), ".npm"),
    NO_PROXY: "127.0.0.1",
    no_proxy: "127.0.0.1",
    PATH: pathEntries().join(delimiter),
    HOME: scratch("home"),
    TMPDIR: scratchRoot,
    XDG_CACHE_HOME: join(cachePath(), ".."),
    DENO_DIR: denoDir(),
    DENO_NO_UPDATE_CHECK: "1",
    NO_COLOR: "1",
    // The tests run only their own code, so they need no sandbox where the machine has none.
    FLOWBENCH_REQUIRE_SANDBOX: has("sandbox") ? "" : "0",
    ...await hostVariables(hosts),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    ...model && { ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: DUMMY_KEY },
    ...model && { OPENAI_BASE_URL: `${model.url}/v1`, OPENAI_API_KEY: DUMMY_KEY },
    ...model && { GOOGLE_GEMINI_BASE_URL: model.url, GEMINI_API_KEY: DUMMY_KEY },
    ...model && { COPILOT_PROVIDER_BASE_URL: model.url, COPILOT_PROVIDER_API_KEY: DUMMY_KEY },
    ...model && { COPILOT_PROVIDER_TYPE: "anthropic" },
    ...env,
  };
  for (const [name, value] of Object.entries(all)) {
    if (value === "") delete all[name];
    else if (name.endsWith("BASE_URL") && !LOOPBACK.includes(new URL(value).hostname)) {
      throw new Error(`${name} must be on loopback`);
    }
  }
  return all;
}

export async function start(
  args: string[],
  options: Options,
): Promise<{ pid: number; outcome: Promise<Outcome> }> {
  const [program, ...first] = options.command ?? flowbenchCommand();
  const child = new Deno.Command(program, {
    args: [...first, ...args],
    cwd: options.cwd,
    clearEnv: true,
    env: await testEnvironment({ ...options, hosts: [...options.hosts ?? [], ...args] }),
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const outcome = child.output().then((ended) => {
    const [stdout, stderr] = [ended.stdout, ended.stderr].map((bytes) =>
      new TextDecoder().decode(bytes)
    );
    return {
      code: ended.code,
      stdout,
      stderr,
      output: stderr + stdout,
      json: () => JSON.parse(stdout),
    };
  });
  return { pid: child.pid, outcome };
}

export async function flowbench(args: string[], options: Options): Promise<Outcome> {
  return await (await start(args, options)).outcome;
}

/** Fails the test, with the output, unless the command ends with `code`. */
export async function expectExit(code: number, args: string[], options: Options): Promise<Outcome> {
  const outcome = await flowbench(args, options);
  if (outcome.code === code) return outcome;
  throw new Error(
    `flowbench ${args.join(" ")}: exit ${outcome.code}, not ${code}\n${outcome.output}`,
  );
}

// deno-lint-ignore no-explicit-any
export function readJson(...path: string[]): any {
  return JSON.parse(Deno.readTextFileSync(join(...path)));
}

export async function until(condition: () => unknown, seconds = 120): Promise<void> {
  for (const deadline = Date.now() + seconds * 1000; !await condition();) {
    if (Date.now() > deadline) throw new Error(`still not true after ${seconds} s: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
}

/** For a fixture that several tests share. It is made when the first of them asks. */
export function once(make) {
  let made;
  return () => {
    made ??= make();
    return made;
  };
}
