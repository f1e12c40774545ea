// flowbench, with two more entries in its registry of metrics.

import { z } from "zod";
import { defineMetric, measured } from "../../lib/metrics/metric.ts";
import { METRICS } from "../../lib/metrics/registry.ts";
import { changedFiles, wholeChange } from "../../lib/metrics/work/work.ts";
import { changedPaths, readFiles } from "../../lib/system/git/tree.ts";
import { main } from "../../main.ts";

const todos = defineMetric({
  name: "todos",
  options: z.object({ todoMark: z.string().default("TODO") }),
  fields: z.object({ files_with_todos: measured }),

  async measure({ work }, { todoMark }) {
    const files = await changedFiles(wholeChange(work));
    return { files_with_todos: files.filter(({ after }) => after.includes(todoMark)).length };
  },

  values: [{ key: "files_with_todos", label: "files with TODOs", unit: "number", perRun: true }],
});

/** Undoes the work in the files that the reference changes, and runs the suite. */
const undone = defineMetric({
  name: "undone",
  fields: z.object({ undone: z.array(z.string()).default([]) }),

  async measure({ task, work, withReference, openVariant }) {
    const paths = await withReference(({ trees }) =>
      Promise.resolve(changedPaths(trees[0], trees[1]))
    );
    using variant = await openVariant(task.suite, await readFiles(work.trees[0], paths));
    const { tests } = await variant.run();
    return { undone: tests.map(({ name, outcome }) => `${outcome}: ${name}`) };
  },

  remarks: (fields) => fields.undone,
});

METRICS.push(todos, undone);
Deno.exit(await main(Deno.args));
