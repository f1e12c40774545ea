import assert from "node:assert/strict";
import { delimiter, join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { distribution, PINNED_VERSION } from "../../lib/agents/claude/claude.ts";
import { listRuns } from "../../lib/store/out_folder.ts";
import { remove } from "../../lib/system/files.ts";
import { pathEntries } from "../../lib/system/places.ts";
import { expectExit, pinned, readJson, scratch } from "../support/flowbench.ts";
import { matrixBench, STEADY } from "../support/matrix.ts";
import { scriptedModel } from "../support/scripted_model.ts";

const OLD = "2.1.294";

describe("a decision whose CLI on PATH updates itself between two calls", () => {
  it("goes on with the version that it began with, and a new campaign gets the new one", async () => {
    const [cwd, bin] = [matrixBench(""), scratch("bin")];
    const install = async (version) => {
      remove(join(bin, "claude"));
      Deno.copyFileSync(await pinned(distribution(version)), join(bin, "claude"));
    };
    await using model = await scriptedModel(STEADY);
    const env = { FLOWBENCH_CLAUDE: "", PATH: [bin, ...pathEntries()].join(delimiter) };
    const decide = (...flags) =>
      expectExit(0, ["decide", "bare", "plain", ...flags], { cwd, model, env });
    const versions = () =>
      listRuns(cwd).map((run) => readJson(run, "meta.json").conditions.agent_version);

    await install(OLD);
    await decide("--budget=0.1");
    await install(PINNED_VERSION);
    const { stderr } = await decide("--budget=0.45");
    assert.match(stderr, /began with claude 2\.1\.294, and goes on with it/);
    assert.deepEqual(versions(), [OLD, OLD]);
    await decide("--budget=0.1", "--tag=new");
    assert.deepEqual(versions().sort(), [OLD, OLD, PINNED_VERSION]);
  });
});
