import { dirname, join } from "@std/path";
import { mistakeIn } from "../../bench/config.ts";
import type { McpServer } from "../../bench/mcp_schema.ts";
import type { Environment } from "../../system/environment.ts";
import { BlockedError } from "../../system/errors.ts";
import { writeText } from "../../system/files.ts";
import type { Agent, Connection, Invocation, TurnSpec, Wired, WireRequest } from "../agent.ts";
import { notACommand, promptAsText, REPLAYED, wireAsText } from "../as_text.ts";
import { promptForJson } from "../json_answer.ts";
import { serverFault, toolSafe, wireServers, withVariables } from "../mcp_servers.ts";
import { packPrompts, withFrontMatter } from "../pack_files.ts";
import { type ShellRules, shellRules } from "../shell_rules.ts";
import { type PromptRequest, takePrompt } from "./client.ts";
import { type Asked, createParser } from "./parser.ts";
import type { ToolProfile } from "./tools.ts";

/** What a run allows, as `wire` stores it. */
export type Rules = ShellRules & {
  /** Those that a worker's file tools may reach. */
  folders: string[];
};

export interface StartSpec {
  place: TurnSpec["place"];
  model: string;
  effort: string | null;
  /** Null for the PO, which gets no tools, skills or instruction files. */
  rules: Rules | null;
  /** With their variables filled in. */
  servers: [name: string, server: McpServer][];
}

export interface Start {
  args: string[];
  env?: Environment;
  /** It has loaded the MCP servers by itself, so the session is not given them. */
  hasServers?: boolean;
  /** A turn that it cancels is lost from its session, so it is killed instead. */
  forgetsOnCancel?: boolean;
  /** The values to choose among the session's own options, by their category. */
  options?: Record<string, string>;
}

/** All that flowbench must be told of an agent that speaks the Agent Client Protocol. */
export interface Profile extends Omit<Agent, "honours" | "wire" | "turn" | "po" | "createParser"> {
  /** Without this, tools are known only as far as the protocol describes them. */
  tools?: ToolProfile;
  /** The work copy's folder for subagents, each a Markdown file with a name and a description. */
  subagentFolder?: string;
  /** Writes its settings to the private home, and gives its arguments. Called for each turn. */
  start(spec: StartSpec): Start;
}

function wire(request: WireRequest, { layout, subagentFolder, tools }: Profile): Wired {
  const { work, outside, shell, config } = request;
  if (!tools && config.disallow?.length) {
    throw mistakeIn(config, "disallow", 'this agent cannot be held to it. Remove "disallow".');
  }
  for (const [role, { description, body }] of packPrompts(request, "agents")) {
    const name = toolSafe(role).toLowerCase();
    const text = withFrontMatter({ name, description }, body);
    if (subagentFolder) writeText(join(work, subagentFolder, `${name}.md`), text);
  }
  const folders = shell === "open" ? ["/"] : [work, join(dirname(work), "tmp"), outside];
  const servers = wireServers(request);
  return {
    // Not every agent loads a skill by its name, and some have commands that would hide one.
    ...wireAsText(request, layout),
    knowsNoOthers: true,
    settings: { rules: { ...shellRules(request), folders } satisfies Rules },
    servers,
    args: [],
    check: (init) => tools ? serverFault(servers, init) : null,
  };
}

function invocation(
  profile: Profile,
  spec: StartSpec,
  turn: Pick<PromptRequest, "prompt" | "resume"> & { maxSteps: number },
): Invocation {
  const { args, env, hasServers, forgetsOnCancel, options = {} } = profile.start(spec);
  const { place, servers } = spec;
  const isPo = spec.rules === null;
  const session = { cwd: place.work, servers: hasServers ? [] : servers, options };
  return {
    args,
    env,
    stdin: (channel) => takePrompt(channel, { ...turn, ...session, isPo, forgetsOnCancel }),
    framing: {
      model: options.model ?? null,
      max_steps: turn.maxSteps,
      servers: servers.map(([name]) => name),
      po: isPo,
    } satisfies Asked,
  };
}

export function acpAgent(profile: Profile): Agent {
  return {
    ...profile,
    honours: ["mcp"],
    wire: (request) => wire(request, profile),
    async connect(request): Promise<Connection> {
      if (request.vault.isMetered) return await profile.connect(request);
      throw new BlockedError(
        `only the meter knows what ${profile.name} spends. Leave out --no-meter, or the setting "meter".`,
      );
    },
    turn(spec): Invocation {
      const { wired, place, resume } = spec;
      const servers = withVariables(wired.servers ?? {}, place.env);
      return invocation(profile, { ...spec, rules: wired.settings.rules as Rules, servers }, {
        prompt: notACommand(promptAsText(spec)),
        resume: resume === REPLAYED ? null : resume,
        maxSteps: spec.maxSteps,
      });
    },
    po: (spec) =>
      invocation(profile, { ...spec, effort: null, rules: null, servers: [] }, {
        prompt: promptForJson(spec),
        resume: null,
        maxSteps: 4,
      }),
    createParser: () => createParser(profile.tools),
  };
}
