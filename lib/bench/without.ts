import { matchName, unknownName } from "../system/suggest.ts";
import { type Config, mistakeIn } from "./config.ts";
import type { FlowStage, PartKind } from "./config_schema.ts";

/** Whether `without` names this part, in any letter case. */
export function leavesOut(without: readonly string[], kind: PartKind, name: string): boolean {
  return matchName(`${kind}:${name}`, without) !== undefined;
}

/** The flow cannot do without the only stage that tells the worker the task. */
export function tellsTask({ prompt, optional }: Pick<FlowStage, "prompt" | "optional">): boolean {
  return !optional && prompt.includes("{task}");
}

/** A stage goes with the skill or command that it types. */
export function typesLeftOut({ command }: FlowStage, without: readonly string[]): boolean {
  if (command === undefined) return false;
  return leavesOut(without, "skill", command) || leavesOut(without, "command", command);
}

/** The config with the flow that its `without` leaves. Only the other parts stay in that list. */
export function withoutStages(config: Config): Config {
  const { without = [] } = config;
  if (without.length === 0) return config;
  const isStage = (part: string): boolean => part.startsWith("stage:");
  const known = config.flow.map(({ name }) => `stage:${name}`);
  const stray = without.find((part) => isStage(part) && !matchName(part, known));
  if (stray) throw mistakeIn(config, "without", unknownName("part", stray, known));

  const flow = config.flow.filter((stage) =>
    !leavesOut(without, "stage", stage.name) && !typesLeftOut(stage, without)
  );
  if (!flow.some(tellsTask)) {
    const stage = config.flow.find(tellsTask)?.name;
    throw mistakeIn(
      config,
      "without",
      `it leaves out the stage ${stage}, which tells the worker the task. ` +
        "Keep it and what it types, or give the config another flow.",
    );
  }
  return { ...config, flow, without: without.filter((part) => !isStage(part)) };
}
