import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { listRuns } from "../../lib/store/out_folder.ts";
import { namesIn } from "../../lib/system/files.ts";
import { expectExit, readJson } from "../support/flowbench.ts";
import { SOLUTION, tinyBench, writeFiles } from "../support/tiny_bench.ts";

/** It solves the task only with the skill `needed`, and spends $3 on `dear` if that is there. */
const WORKER = `cat >/dev/null
bill() { echo '{"type": "usage", "usd": '$1'}'; }
load() { [ -d .agents/skills/$1 ] && echo '{"type": "tool", "kind": "skill", "target": "'$1'"}'; }
if [ "$FLOWBENCH_ROLE" = po ]; then echo '{"kind": "done"}'; bill 0.01; exit; fi
bill 0.5
if load dear; then bill 3; fi
if load needed; then bill 2; printf %s '${SOLUTION}' > src/greet.mjs; fi
echo Done.`;

const skill = (name) => [
  `packs/kit/skills/${name}/SKILL.md`,
  `---\nname: ${name}\ndescription: The ${name} one.\n---\nDo it.\n`,
];

describe("ablate --budget", () => {
  it("keeps the part that is needed, and cuts the dear one and the one that never fires", async () => {
    const kit = {
      agent: "command",
      command: ["sh", "-c", WORKER],
      model: "claude-sonnet-5",
      packs: ["kit"],
    };
    const cwd = tinyBench({
      ...Object.fromEntries(["needed", "dear", "idle"].map(skill)),
      "packs/kit.jsonc": { source: { folder: "packs/kit" } },
      "packs/configs.jsonc": { configs: { kit } },
    });
    const ablate = ["ablate", "kit", "--gap=50%"];
    const short = (await expectExit(0, [...ablate, "--budget=60", "--json"], { cwd })).json();
    assert.equal(short.recommended, null);
    assert.deepEqual(short.parts.map(({ part, usd }) => [part, usd]), [
      ["skill:dear", 3],
      ["skill:needed", 2],
      ["skill:idle", 0],
    ]);

    const whole = [...ablate, "--budget=900"];
    const result = (await expectExit(0, [...whole, "--json", "--write=slim"], { cwd })).json();
    assert.deepEqual(result.candidates.map(({ without, verdict }) => [...without, verdict]), [
      ["skill:idle", "no-saving"],
      ["skill:dear", "cheaper"],
      ["skill:needed", "worse"],
      ["skill:idle", "skill:dear", "cheaper"],
    ]);
    assert.deepEqual(namesIn(join(cwd, "slim/skills")), ["needed"]);
    const [first, second] = readJson(cwd, "ablate/kit/decide.json").registered;
    assert.equal(first.skipped_reps.kit, 5);
    assert.ok(second.skipped_reps.kit >= 5 + result.decisions[1].pairs);

    const runs = listRuns(join(cwd, "ablate/kit")).length;
    const { stdout } = await expectExit(0, whole, { cwd });
    assert.equal(listRuns(join(cwd, "ablate/kit")).length, runs);
    assert.match(stdout, /Never fired in \d+ runs: skill:idle\.\nThat alone does not show/);
    const pasted = JSON.parse(`{${stdout.slice(stdout.indexOf('"kit-slim":'))}}`);
    writeFiles(cwd, { "packs/configs.jsonc": { configs: { kit, ...pasted } } });
    await expectExit(0, ["run", "kit-slim"], { cwd });
    const { passed, usd } = readJson(cwd, "runs/kit-slim-r1/score.json");
    assert.deepEqual([passed, usd], [true, 2.5]);
  });
});
