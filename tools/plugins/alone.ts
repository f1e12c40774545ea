import { basename, dirname, join } from "@std/path";
import { launchOf, lenientParser } from "../../lib/agents/cli.ts";
import type { RunSpec } from "../../lib/run/plan/plan_run.ts";
import type { HookEvent } from "../../lib/store/agent_event.ts";
import { readJsonObject } from "../../lib/packs/contents.ts";
import { MARKETPLACE_FILE } from "../../lib/packs/marketplace.ts";
import { packFiles } from "../../lib/packs/source.ts";
import { connectCli } from "../../lib/run/connect_cli.ts";
import { type Exchange, startModelServer } from "../../lib/run/rehearsal/model_server.ts";
import type { StoredRun } from "../../lib/store/stored_run.ts";
import { capture } from "../../lib/sandbox/capture.ts";
import { copyFiles, exists, makeFolder, namesIn, writeJson } from "../../lib/system/files.ts";
import { tempFolder } from "../../lib/system/places.ts";
import { Redactor } from "../../lib/system/secrets.ts";
import { checkOut } from "../../lib/workspace/checkout.ts";
import { bareWorkspace } from "../../lib/workspace/workspace.ts";

/** A marketplace and one of its plugins, or a folder of skills. */
export interface Source {
  folder: string;
  plugin?: string;
}

export interface Seen {
  exchanges: readonly Exchange[];
  hooks: HookEvent[];
}

/** The CLI's tools that no run has, whatever its packs. */
const WITHHELD = [
  ...["CronCreate", "CronDelete", "CronList", "ScheduleWakeup", "Monitor", "ListAgents"],
  ...["EnterWorktree", "ExitWorktree", "WebFetch", "WebSearch", "ReportFindings"],
];

/** Every run has these, which the CLI offers only when they are named. */
const ASKED_FOR = "Glob,Grep,TaskCreate,TaskGet,TaskList,TaskUpdate";

/** As its README has it: the source goes among the user's skills, and each skill in it beside it. */
function installSkills(folder: string, home: string): void {
  const skills = join(home, ".claude", "skills");
  const top = join(skills, basename(folder));
  copyFiles(folder, top, packFiles(folder));
  for (const name of namesIn(top).filter((name) => exists(join(top, name, "SKILL.md")))) {
    Deno.symlinkSync(join(top, name), join(skills, name));
  }
}

/**
 * Repeats a rehearsal's turns and replies on the CLI alone, at the same paths, with the plugin
 * installed by the CLI's own commands. Of flowbench it has only the sandbox and the sealed network.
 */
export async function runAlone(
  { folder, plugin }: Source,
  { spec, run, exchanges }: { spec: RunSpec; run: StoredRun; exchanges: readonly Exchange[] },
): Promise<Seen> {
  const { worker, campaign } = spec;
  const work = run.meta.work_path;
  using _scratch = tempFolder(makeFolder(dirname(work)));
  await checkOut(spec.repo, work);
  const replies = exchanges.filter(({ request }) => request.session).map(({ reply }) => reply);
  await using model = await startModelServer(
    worker.agent.dialect,
    ({ session }) => (session ? replies.shift() : null) ?? { text: "There is nothing more to do." },
  );
  await using cli = await connectCli(worker, {
    workspace: bareWorkspace(work, { sandbox: campaign.sandbox, network: true }),
    scripted: model.url,
    settings: campaign.settings,
    reach: { sealed: true, hosts: [] },
    redactor: new Redactor(),
  });
  await cli.refreshLogin();
  async function call(args: string[], stdin = ""): Promise<string> {
    const env = { IS_SANDBOX: "1", MCP_CONNECTION_NONBLOCKING: "false" };
    const ran = await capture({ ...launchOf(cli, { args, env }), stdin: String(stdin) }, {
      seconds: 300,
    });
    if (ran.code !== 0) throw new Error(`claude ${args.join(" ")}: ${ran.output}`);
    return ran.stdout;
  }

  const { home } = cli.workspace;
  if (plugin) {
    const market = join(home, "market");
    copyFiles(folder, market, packFiles(folder));
    // The CLI takes Anthropic's names for a marketplace only from GitHub.
    const listing = join(market, MARKETPLACE_FILE);
    writeJson(listing, { ...readJsonObject(listing), name: "market" });
    await call(["plugin", "marketplace", "add", market]);
    await call(["plugin", "install", `${plugin}@market`]);
  } else installSkills(folder, home);

  const hasWorkflows = exists(join(spec.packs[0].folder, "workflows"));
  const hooks = [];
  for (const [index, { prompt }] of run.readTurns().entries()) {
    const stream = await call([
      ...["-p", "--output-format", "stream-json", "--verbose", "--include-hook-events"],
      ...["--model", worker.model, "--permission-mode", "bypassPermissions"],
      ...["--allowedTools", ASKED_FOR],
      ...["--disallowedTools", [...WITHHELD, ...hasWorkflows ? [] : ["Workflow"]].join(",")],
      ...index > 0 ? ["--continue"] : [],
    ], prompt);
    const events = stream.split("\n").flatMap(lenientParser(worker.agent));
    hooks.push(...events.filter((event) => event.type === "hook"));
  }
  return { exchanges: model.exchanges, hooks };
}
