// The repo that `demo` mines, and the two configs that it compares.

import { join } from "@std/path";
import { makeFolder, writeJson, writeText } from "../system/files.ts";
import { git } from "../system/git/git.ts";
import { initRepo } from "../system/git/repo.ts";
import { readUserText } from "../system/user_text.ts";
import type { MinedTask } from "./mine/mine.ts";

interface Change {
  subject: string;
  name: string;
  /** The function's parameters and body. */
  code: string;
  /** Each test's title, with its call and what that gives. The second is easy to overlook. */
  tests: Record<string, [args: string, result: string]>;
  /** What one would write without asking. With none, nobody gets it wrong. */
  guess?: string;
}

/** The first is the repo's first commit, which makes no task. */
const CHANGES: Change[] = [{
  subject: "Start the shop",
  name: "inDollars",
  code: "(cents) => cents / 100",
  tests: { "converts cents": ["250", "2.5"] },
}, {
  subject: "Take a coupon off the total",
  name: "applyCoupon",
  code: "(total, coupon) => Math.max(0, total - coupon)",
  guess: "(total, coupon) => total - coupon",
  tests: { "takes off the coupon": ["500, 100", "400"], "never goes below zero": ["50, 100", "0"] },
}, {
  subject: "Charge shipping on an order",
  name: "shippingFee",
  code: "(total) => total >= 5000 ? 0 : 495",
  guess: "() => 495",
  tests: { "charges a flat fee": ["1200", "495"], "ships large orders free": ["5000", "0"] },
}, {
  subject: "Count the items in a cart",
  name: "countItems",
  code: "(amounts) => amounts.reduce((all, amount) => all + amount, 0)",
  tests: { "adds up the amounts": ["[2, 3]", "5"], "an empty cart has none": ["[]", "0"] },
}, {
  subject: "Add sales tax to a price",
  name: "withTax",
  code: "(cents, rate) => Math.round(cents * (1 + rate))",
  guess: "(cents, rate) => cents * (1 + rate)",
  tests: { "adds the tax": ["1000, 0.25", "1250"], "rounds to whole cents": ["999, 0.2", "1199"] },
}, {
  subject: "Split a bill between guests",
  name: "sharePerGuest",
  code: "(total, guests) => Math.ceil(total / guests)",
  guess: "(total, guests) => Math.floor(total / guests)",
  tests: { "splits evenly": ["900, 3", "300"], "rounds a share up": ["1000, 3", "334"] },
}];

const PLUGIN = {
  ".claude-plugin/plugin.json": '{ "name": "ask-first" }\n',
  "skills/ask-first/SKILL.md":
    "---\nname: ask-first\ndescription: Use before changing any code.\n" +
    "---\nAsk the product owner about edge cases. Run the tests before you finish.\n",
};

const RULES = {
  rules: { "tests run after the last edit": [{ each: "code", followedBy: "tests" }] },
};

const CONFIGS = {
  "bare": { flow: [{ prompt: "{task}", rehearse: { careless: true } }], conformance: RULES },
  "ask-first": {
    title: "Ask First",
    flow: [{ prompt: "{task}", rehearse: { skills: ["ask-first"] } }],
    conformance: RULES,
  },
};

export const DEMO_CONFIGS = Object.keys(CONFIGS);

function testText({ name, tests }: Change): string {
  return [
    'import assert from "node:assert";',
    'import test from "node:test";',
    `import { ${name} } from "../src/cart/${name}.js";\n`,
    ...Object.entries(tests).map(([title, [args, result]]) =>
      `test("${title}", () => assert.equal(${name}(${args}), ${result}));`
    ),
    "",
  ].join("\n");
}

/** Its dates are fixed, so that each demo mines the same commits. */
export async function writeDemoRepo(repo: string): Promise<void> {
  await initRepo(makeFolder(repo));
  const commit = async (subject: string, day: number): Promise<void> => {
    const date = `2026-03-${10 + day}T09:00:00Z`;
    await git(repo, ["add", "-A"]);
    await git(repo, ["commit", "-qm", subject], {
      env: { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date },
    });
  };
  writeJson(join(repo, "package.json"), { type: "module", scripts: { test: "node --test" } });
  for (const [day, change] of CHANGES.entries()) {
    writeText(
      join(repo, `src/cart/${change.name}.js`),
      `export const ${change.name} = ${change.code};\n`,
    );
    writeText(join(repo, `test/${change.name}.test.js`), testText(change));
    await commit(change.subject, day);
  }
}

/** Gives the mined bench its configs, and its tasks the mistakes that the baseline will make. */
export async function furnishDemoBench(root: string, tasks: readonly MinedTask[]): Promise<void> {
  for (const [path, text] of Object.entries(PLUGIN)) {
    writeText(join(root, "variants/ask-first", path), text);
  }
  writeJson(join(root, "packs/configs.jsonc"), { configs: CONFIGS });
  const { setValue } = await import("../bench/jsonc_edit.ts");
  for (const task of tasks) {
    const { name, guess } = CHANGES.find(({ subject }) => subject === task.subject)!;
    if (guess === undefined) continue;
    const patch = `reference/${task.name}/guess.patch`;
    const added = `+++ b/src/cart/${name}.js\n@@ -0,0 +1 @@\n+export const ${name} = ${guess};\n`;
    writeText(join(root, patch), `--- /dev/null\n${added}`);
    const file = join(root, `tasks/${task.name}.jsonc`);
    writeText(file, setValue(readUserText(file), ["solutions"], [{ patch, fails: ["R2"] }]));
  }
}
