import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { marked } from "marked";
import { ownPath } from "../../lib/bench/embedded.ts";
import { namesIn } from "../../lib/system/files.ts";
import { git } from "../../lib/system/git/git.ts";
import { pathEntries } from "../../lib/system/places.ts";
import { expectExit, flowbenchCommand, readJson, scratch } from "../support/flowbench.ts";
import { repoWith } from "../support/repos.ts";
import { writeFiles } from "../support/tiny_bench.ts";

const TESTS = [
  `import assert from "node:assert";
import test from "node:test";
import { total } from "../src/cart.js";
test("adds up prices", () => assert.equal(total([200, 300]), 500));`,
  'test("an empty cart is free", () => assert.equal(total([]), 0));',
  'test("takes off the discount", () => assert.equal(total([200, 300], { coupon: 100 }), 400));',
];

/** A commit that adds a constant with its test. */
const constant = (name, index) => [`Add the ${name} fee`, {
  [`src/${name}.js`]: `export const ${name} = ${index + 1}50;\n`,
  [`test/${name}.test.js`]: `${TESTS[0].split("\n").slice(0, 2).join("\n")}
import { ${name} } from "../src/${name}.js";
test("the ${name} fee", () => assert.equal(${name}, ${index + 1}50));`,
}];

const HISTORY = {
  "Add up a cart": {
    "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }',
    "src/cart.js": "export const total = (prices) => prices.reduce((a, b) => a + b);\n",
    "test/cart.test.js": TESTS[0],
  },
  "Stop an empty cart from crashing": {
    "src/cart.js": "export const total = (prices) => prices.reduce((a, b) => a + b, 0);\n",
    "test/cart.test.js": TESTS.slice(0, 2).join("\n"),
  },
  "Add instructions": { "CLAUDE.md": "Prices are in cents.\n" },
  "Let a cart have a discount": {
    "src/cart.js":
      "export const total = (prices, { coupon = 0 } = {}) =>\n  prices.reduce((a, b) => a + b, 0) - coupon;\n",
    "test/cart.test.js": TESTS.join("\n"),
  },
};

/** `improve` needs six tasks. Mined any sooner, they would slow every command before it. */
const LATER = Object.fromEntries(["postage", "wrapping", "express", "customs"].map(constant));
const MINE_LATER = "git -C ../my-repo merge -q later && flowbench mine ../my-repo";

const PLUGIN = {
  ".claude-plugin/plugin.json": { name: "ask" },
  "skills/ask-first/SKILL.md":
    "---\nname: ask-first\ndescription: Use before changing any code.\n---\nAsk about edge cases.\n",
};

const blocks = marked.lexer(Deno.readTextFileSync(join(ownPath(), "docs/guide.md")))
  .filter(({ type }) => type === "code");

/** The line as it is typed for a rehearsal, whose output has a folder of its own. */
function rehearsed(line) {
  if (line.startsWith("flowbench show")) return line.replace("runs/", "rehearsal/runs/");
  if (!/budget|^flowbench (ablate|history)/.test(line)) return line;
  // Enough for one pair of runs, and for what a search does before its screen.
  const usd = /ablate|improve/.test(line) ? 0.1 : 0.045;
  const typed = line.replace(/(?<=(decide|ablate|improve) .*)--budget \d+/, `--budget ${usd}`)
    .replace("NAME", "my-repo-$(git -C ../my-repo rev-parse --short=8 HEAD)");
  return `${line.endsWith("--forecast") ? MINE_LATER : ""}\n${typed} --rehearse`;
}

function asShell({ lang, text }) {
  if (lang === "sh") return text.split("\n").map(rehearsed).join("\n");
  if (lang !== "jsonc") return "";
  return `sed '/"configs": {/r /dev/stdin' packs/configs.jsonc > configs <<'END'
${text}
END
mv configs packs/configs.jsonc`;
}

describe("docs/guide.md", () => {
  it("runs as written, and prints what it shows", async () => {
    const cwd = scratch("mes dépôts");
    const { path } = await repoWith({ ...HISTORY, ...LATER });
    await git(path, ["branch", "later"]);
    await git(path, ["reset", "--hard", "HEAD~4"]);
    Deno.renameSync(path, join(cwd, "my-repo"));
    writeFiles(join(cwd, "my-plugin"), PLUGIN);
    const command = flowbenchCommand().map((word) => `'${word}'`).join(" ");
    const bin = writeFiles(scratch("bin"), { flowbench: `#!/bin/sh\nexec ${command} "$@"\n` });
    const { output } = await expectExit(0, [blocks.map(asShell).join("\n")], {
      cwd,
      env: { PATH: [bin, ...pathEntries()].join(":") },
      command: ["/bin/sh", "-exc"],
    });

    for (const { text } of blocks.filter(({ lang }) => lang === "text")) {
      assert.ok(output.includes(text), `${text}\n${output}`);
    }
    const bench = join(cwd, "my-bench");
    const prompts = namesIn(join(bench, "tasks")).filter((name) => name.endsWith(".md"))
      .map((name) => Deno.readTextFileSync(join(bench, "tasks", name)));
    assert.match(prompts.join(), /## Interface\n\n- .*coupon/, "a prompt gives the new name");
    assert.doesNotMatch(output, /hidden tests use/);
    assert.match(output, /Try it for \$0: flowbench run mine --task my-repo-\w+ --rehearse/);
    assert.match(output, /skill:ask-first/);
    assert.match(output, /^mine-e1-rehearsed +not tested[^]*The answer is not in yet/m);
    assert.match(output, /A verdict would take about/);
    assert.match(output, /\n +1 .* edited against today .*\n +2 .* today against decision 1 /);

    const questions = {
      ".": ["bare", "mine"],
      edit: ["today@decision-1", "today"],
      model: ["today", "small"],
    };
    for (const [folder, configs] of Object.entries(questions)) {
      const out = join(bench, folder, "rehearsal");
      const { comparisons: [{ baseline, config }], decisions } = readJson(out, "results.json");
      assert.deepEqual([baseline, config], configs);
      assert.ok(decisions[0].pairs > 0, folder);
      for (const run of namesIn(join(out, "runs")).filter((name) => !name.startsWith("."))) {
        const { passed, rehearsal, workflow } = readJson(out, "runs", run, "score.json");
        assert.deepEqual([passed, rehearsal, workflow.denials], [true, true, 0], run);
      }
    }
  });
});
