import type { Files } from "../../work/change.ts";
import { withAliases } from "./aliases.ts";
import { tokensOf } from "./syntax.ts";
import { emptyTest, type Suite } from "./test_case.ts";
import { readModule } from "./test_module.ts";
import { visitModule } from "./visit.ts";

/** The tests of these files with their assertions. */
export async function readSuite(files: Files): Promise<Suite> {
  const read = await Promise.all([...files].map(([path, text]) => readModule(path, text)));
  const modules = withAliases(read.filter((module) => module !== null));
  const tokens = modules.flatMap(({ program }) => tokensOf(program));
  const suite: Suite = {
    tests: [],
    focused: [],
    tokens,
    unreadable: [...files.keys()].filter((_, i) => read[i] === null),
  };
  for (const module of modules) {
    const test = emptyTest({ file: module.path, line: 1 }, ["(outside any test)"]);
    visitModule({ suite, modules, module, test });
    if (test.assertions.length > 0) suite.tests.push(test);
  }
  return suite;
}
