// deno-lint-ignore-file no-explicit-any explicit-module-boundary-types
import type { ToolEvent } from "../../store/agent_event.ts";
import { simpleCommands } from "../../system/shell_syntax.ts";

/** `ok` is given where it may differ from that of the whole command. */
export type Use = Pick<ToolEvent, "name" | "kind" | "target" | "input"> & { ok?: boolean };

/** Codex has no skill tool: it uses a skill by reading its file. */
const SKILL_FILE = /(?:^|\/)skills\/(?:[^\s'"]*\/)?([^/\s'"*]+)\/SKILL\.md$/;

const PRINTERS = ["cat", "sed", "nl"];

/** Codex names the file that a command reads only if the command is a simple one. */
function skillsPrintedBy(script: string, output: string): Use[] {
  const printing = simpleCommands(script).filter(({ words }) => PRINTERS.includes(words[0]));
  return printing.flatMap(({ words }) => words).flatMap((path) => {
    const skill = SKILL_FILE.exec(path)?.[1];
    const ok = output !== "" && !output.includes(`${path}: No such file`);
    return skill ? [{ name: "skill", kind: "skill", target: skill, input: { script }, ok }] : [];
  });
}

function commandUses({ command, parsed_cmd: parts = [], aggregated_output: output }: any): Use[] {
  const script = [command].flat().at(-1);
  const reads = parts.filter((part: any) => part.type === "read").map(({ path }: any): Use => {
    const skill = SKILL_FILE.exec(path)?.[1];
    return {
      name: skill ? "skill" : "read",
      kind: skill ? "skill" : "read",
      target: skill ?? path,
      input: { script },
    };
  });
  const onlyReads = reads.length > 0 && reads.length === parts.length;
  const printed = skillsPrintedBy(script, output ?? "");
  const others = reads.filter(({ target }: Use) =>
    !printed.some((skill) => skill.target === target)
  );
  const shell: Use = { name: "exec_command", kind: "shell", target: script, input: { script } };
  return [...others, ...printed, ...onlyReads ? [] : [shell]];
}

/**
 * What a finished item did with the work copy.
 * Items are the same whether a tool was called directly or by a script.
 */
export function usesOf(item: any): Use[] {
  switch (item.type) {
    case "CommandExecution":
      return commandUses(item);
    case "FileChange":
      return Object.entries<any>(item.changes ?? {}).map(([path, change]) => (
        { name: "apply_patch", kind: "edit", target: change.move_path ?? path, input: change }
      ));
    case "McpToolCall": {
      const name = `mcp__${item.server}__${item.tool}`;
      return [{ name, kind: "other", target: "", input: item.arguments ?? {} }];
    }
    case "CollabAgentToolCall":
      return [{ name: String(item.tool), kind: "other", target: "", input: item.arguments ?? {} }];
    default:
      return [];
  }
}

export interface Dispatch {
  child: string;
  role: string | undefined;
  resumed: boolean;
}

/**
 * The subagent that an item starts or continues.
 * Older models get one set of tools for this, newer ones another.
 */
export function dispatchOf(item: any): Dispatch | null {
  if (item.type === "SubAgentActivity" && ["started", "interacted"].includes(item.kind)) {
    return {
      child: item.agent_thread_id,
      role: item.agent_path?.split("/").at(-1),
      resumed: item.kind !== "started",
    };
  }
  const [child] = item.receiver_thread_ids ?? [];
  if (!child || !["spawn_agent", "send_input"].includes(item.tool)) return null;
  return {
    child,
    role: item.receiver_agents?.[0]?.agent_role,
    resumed: item.tool === "send_input",
  };
}
