import { distinct, groupBy } from "../../system/collections.ts";
import type { Run } from "../dataset/dataset.ts";
import type { Compared } from "./comparison.ts";

/** What a text calls the arms and the tasks. No two get the same title. */
export interface Titles {
  arm(name: string): string;
  task(name: string): string;
}

/** For those who type the names: the terminal and results.json. */
export const AS_NAMED: Titles = { arm: (name) => name, task: (name) => name };

interface Titled {
  name: string;
  title: string;
  /** Tells it from others of that title. */
  detail?: string | null;
}

function distinctTitles(items: readonly Titled[]): (name: string) => string {
  const latest = [...new Map(items.map((item) => [item.name, item])).values()];
  const titles = new Map<string, string>();
  for (const alike of groupBy(latest, ({ title }) => title).values()) {
    const detailsDiffer = distinct(alike.map(({ detail }) => detail)).length === alike.length;
    for (const { name, title, detail } of alike) {
      const addition = detailsDiffer ? detail : name;
      titles.set(name, alike.length > 1 && addition ? `${title} (${addition})` : title);
    }
  }
  return (name) => titles.get(name) ?? name;
}

function armTitle({ arm, stored }: Run): Titled {
  const [config, ...overrides] = (stored?.meta.arm ?? arm).split("@");
  const own = stored?.score.config_title;
  const title = own && overrides.length > 0 ? `${own} (${overrides.join(", ")})` : own;
  if (stored && arm !== stored.meta.arm) return { name: arm, title: `${title ?? config} (before)` };
  return { name: arm, title: title ?? arm, detail: stored?.meta.label };
}

/** For those who are sent the report. */
export function titlesOf(runs: readonly Run[]): Titles {
  const tasks = runs.map(({ task, stored }) => ({
    name: task,
    title: stored?.score.task_title ?? task,
  }));
  return { arm: distinctTitles(runs.map(armTitle)), task: distinctTitles(tasks) };
}

/** The same comparison, to be put into words. */
export function retitled<T extends Compared>(compared: T, titles: Titles): T {
  const { comparison, context } = compared;
  const [candidate, baseline] = [context.candidate, context.baseline].map(titles.arm);
  return {
    ...compared,
    comparison: { ...comparison, config: candidate, baseline },
    context: { ...context, candidate, baseline },
  };
}
