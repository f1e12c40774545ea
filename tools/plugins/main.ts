// Compares a rehearsal of each plugin in some marketplaces with Claude Code alone.
// docs/packs.md has the method. Read a plugin's hooks and servers before you give it to this.
import { basename, join } from "@std/path";
import { parseArgs } from "@std/cli";
import { distribution } from "../../lib/agents/claude/claude.ts";
import { pinnedExecutable } from "../../lib/agents/locate.ts";
import { loadBench } from "../../lib/bench/bench.ts";
import { type Campaign, openCampaign } from "../../lib/run/plan/campaign.ts";
import { planRun } from "../../lib/run/plan/plan_run.ts";
import { pluginLoader } from "../../lib/run/setup/packs.ts";
import { addPack } from "../../lib/packs/add/add_pack.ts";
import { findPlugin, pluginsIn } from "../../lib/packs/marketplace.ts";
import { loadPack } from "../../lib/packs/pack.ts";
import { readTables } from "../../lib/packs/plugin.ts";
import { claimRep } from "../../lib/run/claim.ts";
import { performRun } from "../../lib/run/perform_run.ts";
import type { Exchange } from "../../lib/run/rehearsal/model_server.ts";
import { StoredRun } from "../../lib/store/stored_run.ts";
import { FlowbenchError } from "../../lib/system/errors.ts";
import { makeFolder, realPath, remove, writeJson, writeText } from "../../lib/system/files.ts";
import { cachePath, tempFolder } from "../../lib/system/places.ts";
import { runAlone, type Source } from "./alone.ts";
import { differences } from "./differences.ts";

const STAND_INS = cachePath("plugin-stand-ins", "bin");

/** An MCP server with one tool. Nothing starts a language server before the model asks for it. */
const STAND_IN = `#!/usr/bin/env node
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = method === "initialize"
    ? { protocolVersion: params.protocolVersion, capabilities: { tools: {} },
        serverInfo: { name: "stand-in", version: "1" }, instructions: "Stands in for a server." }
    : { tools: [{ name: "look", description: "Looks.", inputSchema: { type: "object" } }] };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});
`;

function writeBench(root: string): void {
  writeJson(join(root, "bench.jsonc"), {});
  writeJson(join(root, "tasks/answer.jsonc"), {
    repo: { folder: "tasks/app" },
    oracle: { command: "grep -q 42 src/answer.js" },
    requirements: [{ id: "R1" }],
  });
  writeText(join(root, "tasks/answer.md"), "Write the answer.\n");
  writeText(join(root, "tasks/app/src/answer.js"), "export default 0;\n");
  writeText(
    join(root, "reference/answer.patch"),
    "--- a/src/answer.js\n+++ b/src/answer.js\n@@ -1 +1 @@\n-export default 0;\n+export default 42;\n",
  );
}

async function campaignIn(root: string): Promise<Campaign> {
  return await openCampaign(await loadBench(root), {
    out: join(root, "rehearsal"),
    rehearsal: true,
    tag: null,
    flags: { requireSandbox: true, network: "sealed" },
    executables: { claude: await pinnedExecutable(distribution()) },
    keepNodeModules: false,
  });
}

async function writeStandIns(campaign: Campaign, name: string): Promise<void> {
  const pack = await loadPack(campaign.bench.pack(name), pluginLoader(campaign));
  const servers = [pack.mcpServers, ...readTables(pack.folder, "lspServers")].flatMap(
    Object.values,
  );
  for (const { command } of servers.filter(({ command }) => /^[\w.-]+$/.test(command ?? ""))) {
    writeText(join(STAND_INS, command), STAND_IN);
    Deno.chmodSync(join(STAND_INS, command), 0o755);
  }
}

async function compare(source: Source, standIns: boolean): Promise<string> {
  using bench = tempFolder();
  writeBench(bench.path);
  remove(STAND_INS);
  makeFolder(STAND_INS);
  const helpers = {
    loadPlugin: pluginLoader(await campaignIn(bench.path)),
    holdsSolution: () => false,
  };
  const { pack } = await addPack(
    bench.path,
    { source: source.folder, plugin: source.plugin },
    helpers,
  );
  const campaign = await campaignIn(bench.path);
  if (standIns) await writeStandIns(campaign, pack.name);
  const spec = await planRun(campaign, {
    config: campaign.bench.config(pack.name),
    task: campaign.bench.task(),
  });
  using claim = await claimRep(spec);
  let exchanges: readonly Exchange[] = [];
  const score = await performRun(spec, claim, {
    signal: new AbortController().signal,
    onRehearsed: (seen) => {
      exchanges = seen;
    },
  });
  if (score.status !== "scored") return `refused: ${score.cause}`;
  const run = new StoredRun(claim.folder);
  const hooks = [...run.readEvidence({ ...spec.worker.agent, whole: true })]
    .flatMap(({ events }) => events.filter((event) => event.type === "hook"));
  const found = differences({ exchanges, hooks }, await runAlone(source, { spec, run, exchanges }));
  if (found.length > 0) return ["differs:", ...found].join("\n  ");
  return `matches: ${spec.packs[0].skills.length} skills, ${hooks.length} hook events`;
}

function sourcesIn(folder: string): Source[] {
  const plugins = pluginsIn(folder)?.filter((name) => {
    const { git, npm } = findPlugin(folder, name).source;
    return !git && !npm;
  });
  return plugins?.map((plugin) => ({ folder, plugin })) ?? [{ folder }];
}

const args = parseArgs(Deno.args, { boolean: ["stand-ins"], string: ["only"] });
Deno.env.set("PATH", `${STAND_INS}:${Deno.env.get("PATH")}`);
const counts: Record<string, number> = {};
for (const source of args._.map((path) => realPath(String(path))).flatMap(sourcesIn)) {
  const name = source.plugin ?? basename(source.folder);
  if (args.only && !String(args.only).split(",").includes(name)) continue;
  const outcome = await compare(source, Boolean(args["stand-ins"])).catch((error) => {
    if (error instanceof FlowbenchError) return `refused: ${error.message}`;
    throw error;
  });
  const [kind] = outcome.split(":");
  counts[kind] = (counts[kind] ?? 0) + 1;
  console.log(`${name} ${outcome}`);
}
console.log(JSON.stringify(counts));
Deno.exit(counts.differs ? 1 : 0);
