import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "@std/testing/bdd";
import { StoredRun } from "../../lib/store/stored_run.ts";
import { namesIn } from "../../lib/system/files.ts";
import { npmTool } from "../../lib/system/npm_tool.ts";
import { type Options, readJson, scratch } from "./flowbench.ts";
import { needing } from "./needs.ts";
import { assertMarks, sentBy } from "./requests.ts";
import { act } from "./scripted_model.ts";
import { SOLVE, tinyBench, writeFiles } from "./tiny_bench.ts";

/** The official SDK, as npm has it. */
async function sdkModules(): Promise<string> {
  return join(await npmTool({ "@modelcontextprotocol/sdk": "1.32.3" }), "node_modules");
}

/** A server whose one tool answers with its argument and its variable, and says if it is fenced. */
function serverScript(modules: string): string {
  const sdk = `${modules}/@modelcontextprotocol/sdk/dist/esm/server`;
  return `import { McpServer } from "${sdk}/mcp.js";
import { StdioServerTransport } from "${sdk}/stdio.js";
import { existsSync } from "node:fs";

const server = new McpServer({ name: "notes", version: "1.0.0" });
server.registerTool("find", { description: "Finds a note." }, () => {
  const leak = existsSync(process.env.ORACLE ?? "") ? "MARK-ORACLE" : "";
  return { content: [{ type: "text", text: ["MARK-" + process.argv[2], process.env.NOTE, leak].join(" ") }] };
});
await server.connect(new StdioServerTransport());
`;
}

/** A bench with a server in a plugin, one in the repo and one in a file. */
export async function serversBench(): Promise<Options> {
  const modules = await sdkModules();
  const script = serverScript(modules);
  const server = (path: string, mark: string) => ({ command: "node", args: [path, mark] });
  const cwd = tinyBench({
    "packs/kit.jsonc": { source: { folder: "packs/kit" }, wiring: "plugin" },
    "packs/kit/.claude-plugin/plugin.json": { name: "kit" },
    "packs/kit/.mcp.json": { notes: server("${CLAUDE_PLUGIN_ROOT}/server.mjs", "PACK") },
    "packs/kit/server.mjs": script,
    "tasks/app/.mcp.json": { mcpServers: { docs: server("tools/server.mjs", "REPO") } },
    "tasks/app/tools/server.mjs": script,
    "packs/own/server.mjs": script,
    "packs/broken.json": { mcpServers: { gone: server("no-such-file.mjs", "GONE") } },
    "packs/configs.jsonc": {
      configs: {
        both: { packs: ["kit"], mcp: "repo" },
        file: { packs: ["kit"], mcp: "packs/own/servers.json", without: ["mcp:notes"] },
        broken: { mcp: "packs/broken.json" },
      },
    },
  });
  const env = { NOTE: "${NOTE_TEXT:-MARK-DEFAULT}", ORACLE: join(cwd, "hidden/greet/oracle.mjs") };
  writeFiles(cwd, {
    "packs/own/servers.json": { mcpServers: { own: { ...server("server.mjs", "FILE"), env } } },
  });
  const home = writeFiles(scratch("home"), {
    ".config/flowbench/settings.jsonc": { expose: [modules] },
  });
  return { cwd, env: { HOME: home } };
}

function call(server: string) {
  return act({ do: "mcp", server, tool: "find", input: {} });
}

function onlyRun(cwd: string): StoredRun {
  const [name] = namesIn(join(cwd, "runs")).filter((name) => !name.startsWith("."));
  return new StoredRun(join(cwd, "runs", name));
}

/** What every host must do with MCP servers. `packServer` is its name for the plugin's. */
export function itLoadsServers(host: string, packServer = "notes"): void {
  it(`${host} runs a pack's and the repo's, and the ledger has their calls`, async () => {
    const bench = await serversBench();
    const worker = [call(packServer), call("docs"), SOLVE];
    const { sent, stderr } = await sentBy("both", {
      ...bench,
      host,
      worker,
      flags: ["--shell", "listed"],
    });
    assertMarks(sent, ["PACK", "REPO"]);
    assert.doesNotMatch(stderr, /\.mcp\.json/);
    const run = onlyRun(bench.cwd);
    const { tools } = run.readTurns()[0];
    assert.deepEqual([tools[`mcp__${packServer}__find`], tools.mcp__docs__find], [1, 1]);
    assert.deepEqual(Object.keys(run.meta.conditions.mcp), ["notes", "docs"]);
    assert.deepEqual(readJson(run.paths.score).workflow.packs_fired, { kit: true });
  });

  it(
    `${host} runs a file's in the sandbox, and none that is left out`,
    needing("sandbox"),
    async () => {
      const bench = await serversBench();
      const { sent } = await sentBy("file", { ...bench, host, worker: [call("own"), SOLVE] });
      assertMarks(sent, ["FILE", "DEFAULT"]);
      assert.doesNotMatch(sent, /notes_+find|mcp__notes|docs_+find|mcp__docs/);
    },
  );

  it(`${host} makes the run invalid if one does not connect`, async () => {
    const bench = await serversBench();
    await sentBy("broken", { ...bench, host, code: 1 });
    const { status, cause } = readJson(onlyRun(bench.cwd).paths.score);
    assert.equal(status, "invalid");
    assert.match(cause, /MCP server.*gone/);
  });
}
