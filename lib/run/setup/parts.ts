import { basename, join } from "@std/path";
import type { PartKind } from "../../bench/config_schema.ts";
import { leavesOut, tellsTask } from "../../bench/without.ts";
import {
  callsModel,
  checkHooks,
  filesIn,
  NO_CONTENTS,
  type PackContents,
  readJsonObject,
  skillsIn,
} from "../../packs/contents.ts";
import { sectionsOf } from "../../packs/sections.ts";
import { packFiles } from "../../packs/source.ts";
import { statOf } from "../../system/files.ts";
import { groupBy } from "../../system/collections.ts";
import { readUserText } from "../../system/user_text.ts";
import type { Setup } from "./assemble.ts";
import { instructionFiles } from "./instructions.ts";

/** Something that a config's `without` can leave out. */
export interface Part {
  /** As `without` names it, such as `skill:brainstorming`. */
  part: string;
  kind: PartKind;
  /** A hook's is its event, and a section's its heading. */
  name: string;
  /** The pack that brings it. Null for the repo's, and for the config's own. */
  pack: string | null;
  /** What it says, in which it may refer to other parts. */
  text: string;
  /** The text of each of its files, which a hook may inject. */
  pages?: string[];
  /** For a section: those that it lies in. */
  within?: string[];
  /** For a hook. */
  callsModel?: boolean;
  /** False if it has no file to remove, or if the worker would not be told the task without it. */
  removable: boolean;
}

type Found = Omit<Part, "part" | "removable">;
type Content = Pick<Part, "text" | "pages" | "callsModel">;

function contentOf(files: readonly string[]): Content {
  const pages = files.filter((file) => statOf(file)?.isFile).map(readUserText);
  return { text: pages.join("\n"), pages };
}

function skillContent(folder: string): Content {
  const pages = packFiles(folder).filter((path) => /\.(md|txt)$/.test(path));
  return contentOf(pages.map((path) => join(folder, path)));
}

/** The commands of an event's hooks, and the scripts below `folder` that they name. */
function hookText(groups: PackContents["hooks"][string], folder: string | null): string {
  const commands = groups.flatMap(({ hooks }) => hooks.map(({ command }) => command ?? ""));
  if (folder === null) return commands.join("\n");
  const words = commands.flatMap((command) => command.split(/[\s"'/]+/));
  const scripts = packFiles(folder).filter((path) => words.includes(basename(path)));
  return [...commands, contentOf(scripts.map((path) => join(folder, path))).text].join("\n");
}

function partsIn(contents: PackContents, pack: { name: string; folder: string } | null): Found[] {
  const each = <T>(kind: PartKind, table: Record<string, T>, read: (item: T) => Content): Found[] =>
    Object.entries(table).map(([name, item]) => (
      { kind, name, pack: pack?.name ?? null, ...read(item) }
    ));
  const skills = Object.fromEntries(contents.skills.map(({ name, folder }) => [name, folder]));
  return [
    ...each("skill", skills, skillContent),
    ...each("command", contents.commands, (file) => contentOf([file])),
    ...each("subagent", contents.agents, (file) => contentOf([file])),
    ...each(
      "hook",
      contents.hooks,
      (groups) => ({
        text: hookText(groups, pack?.folder ?? null),
        callsModel: callsModel(groups),
      }),
    ),
    ...each("mcp", contents.mcpServers, () => ({ text: "" })),
    ...[
      ...contents.pluginOnly,
      ...Object.keys(contents.settings).length > 0 ? ["extra:settings"] : [],
    ]
      .map((part): Found => {
        const [kind, ...name] = part.split(":");
        return { kind: kind as PartKind, name: name.join(":"), pack: pack?.name ?? null, text: "" };
      }),
  ];
}

/** The repo's own skills, commands, subagents and hooks, where this agent looks for them. */
export function repoContents({ agent, work }: Pick<Setup, "agent" | "work">): PackContents {
  const { skills = [], commands = [], subagents = [], hooksFile } = agent.layout;
  const inWork = (folder: string): string => join(work, folder);
  const hooks = hooksFile && readJsonObject(inWork(hooksFile)).hooks;
  return {
    ...NO_CONTENTS,
    skills: skills.map(inWork).flatMap(skillsIn),
    commands: filesIn(commands.map(inWork), /\.md$/),
    agents: filesIn(subagents.map(inWork), /\.(md|toml)$/),
    hooks: checkHooks(hooks, `the task's ${hooksFile}`),
  };
}

async function sections({ agent, work }: Setup): Promise<Found[]> {
  const found: Found[] = [];
  for (const file of await instructionFiles(agent, work)) {
    const whole = readUserText(file);
    const all = await sectionsOf(whole);
    all.forEach(({ heading, start, end }, index) => {
      // The sections below it speak for themselves.
      const text = whole.slice(start, Math.min(end, all[index + 1]?.start ?? end));
      const within = all.slice(0, index).filter((outer) => outer.end >= end)
        .map((outer) => `section:${outer.heading}`);
      found.push({ kind: "section", name: heading, pack: null, text, within });
    });
  }
  return found;
}

/** All the parts of a set-up. Those of one kind and name are one part, wherever they come from. */
export async function partsOf(setup: Setup): Promise<Part[]> {
  const { packs, config, servers } = setup;
  const stages = config.flow.map(({ name, prompt }): Found => (
    { kind: "stage", name, pack: null, text: prompt }
  ));
  const found = [
    ...packs.flatMap((pack) => partsIn(pack, pack)),
    ...partsIn({ ...repoContents(setup), mcpServers: servers }, null),
    ...stages,
    ...await sections(setup),
  ];
  const telling = config.flow.filter(tellsTask);
  const fileless = packs.flatMap(({ pluginOnly }) => pluginOnly)
    .filter((part) => !part.startsWith("extra:"));
  const isRemovable = (part: string): boolean =>
    !fileless.includes(part) &&
    telling.some(({ name, command = "" }) =>
      !leavesOut([part], "stage", name) && !leavesOut([part], "skill", command) &&
      !leavesOut([part], "command", command)
    );
  const byName = groupBy(found, ({ kind, name }) => `${kind}:${name}`.toLowerCase());
  return [...byName.values()].map((alike) => {
    const [first] = alike;
    const part = `${first.kind}:${first.name}`;
    return {
      ...first,
      part,
      text: alike.map(({ text }) => text).join("\n"),
      pages: alike.flatMap(({ pages }) => pages ?? []),
      within: alike.flatMap(({ within }) => within ?? []),
      callsModel: alike.some((one) => one.callsModel),
      removable: isRemovable(part),
    };
  });
}
