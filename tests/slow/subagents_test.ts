import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { claudeDialect } from "../../lib/agents/claude/dialect.ts";
import { encodeMessage } from "../../lib/agents/messages_api.ts";
import { sleep } from "../../lib/system/interrupt.ts";
import { expectExit, readJson } from "../support/flowbench.ts";
import { costing } from "../support/matrix.ts";
import { act, say, scriptedModel, shell } from "../support/scripted_model.ts";
import { SOLVE, tinyBench } from "../support/tiny_bench.ts";

const skill = (name, more = "") =>
  `---\nname: ${name}\ndescription: The ${name} step\n${more}---\nDo it.\n`;
const helper = (more = {}) => act({ do: "subagent", prompt: "Look around.", ...more });
const later = (seconds, reply) => () => sleep(seconds).then(() => reply);

/** It can also call a tool by its own name. */
const dialect = {
  ...claudeDialect,
  encode: (reply, request) =>
    reply.tool
      ? encodeMessage({ ...reply, actions: [reply.tool] }, request, (tool) => tool)
      : claudeDialect.encode(reply, request),
};

async function runWith(cast, { config = {}, flags = [] } = {}) {
  const cwd = tinyBench({
    "packs/configs.jsonc": { configs: { steps: { packs: ["steps"], ...config } } },
    "packs/steps.jsonc": { source: { folder: "packs/steps" } },
    "packs/steps/plan/SKILL.md": skill("plan"),
    "packs/steps/build/SKILL.md": skill("build"),
    "packs/steps/audit/SKILL.md": skill("audit", "context: fork\n"),
  });
  await using model = await scriptedModel({ dialect, ...cast });
  const score = (await expectExit(0, ["run", "steps", "--json", ...flags], { cwd, model })).json();
  const { stages } = readJson(score.folder, "stages.json");
  const dear = Object.fromEntries(
    stages.filter(({ usd }) => usd >= 0.5).map(({ stage, usd }) => [stage, Math.round(usd)]),
  );
  return { score, dear, asked: model.exchanges.filter(({ request }) => request.forPo) };
}

describe("a Claude Code subagent", () => {
  it("that is resumed is billed to the stage that resumed it, and is not fresh", async () => {
    let id;
    const message = () => ({
      tool: ["SendMessage", { to: id, summary: "more", message: "Do more." }],
    });
    const { score, dear } = await runWith({
      worker: [helper(), say("Planned."), message, SOLVE, say("Done."), say("Done.")],
      subagent: [
        ({ subagent }) => {
          id = subagent;
          return costing(1, say("Seen."));
        },
        costing(2, say("Did more.")),
      ],
    }, {
      config: {
        flow: [{ command: "plan", prompt: "{task}" }, { command: "build" }],
        conformance: {
          steps: { reuse: { kind: "subagent", resumed: true } },
          rules: { fresh: [{ never: "reuse" }] },
        },
      },
    });
    assert.deepEqual(dear, { "plan [subagent]": 1, "build [subagent]": 2 });
    assert.equal(score.conformance[0].result, "broken");
  });

  it("that is a forked skill leaves the main thread in its stage", async () => {
    const { dear } = await runWith({
      worker: [
        act({ do: "skill", name: "build" }),
        act({ do: "skill", name: "audit" }),
        costing(1, SOLVE),
      ],
      subagent: [costing(2, shell("ls")), costing(2, say("Sound."))],
    });
    assert.deepEqual(dear, { "build": 1, "audit [subagent]": 4 });
  });

  it("that reports late hides no question from the PO", async () => {
    const { asked } = await runWith({
      worker: [
        helper({ background: true }),
        say("What about no name?"),
        say("The helper is back."),
      ],
      subagent: [later(2, say("Seen."))],
    });
    assert.match(asked[0].request.first, /What about no name\?\n\nThe helper is back\./);
  });

  it("that reports late hides no step cap", async () => {
    const { score } = await runWith({
      worker: [helper({ background: true }), shell("ls"), say("The helper is back.")],
      subagent: [later(2, say("Seen."))],
    }, { flags: ["--max-steps", "2"] });
    assert.deepEqual(score.caps, ["max_steps"]);
  });
});
