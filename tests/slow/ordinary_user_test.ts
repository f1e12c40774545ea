// CI is root, and users are not. These run a copy of the binary under another account.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { after, describe, it } from "@std/testing/bdd";
import { exists, namesIn, remove } from "../../lib/system/files.ts";
import { runTool, trustedShell } from "../../lib/system/shell.ts";
import {
  expectExit,
  flowbenchCommand,
  once,
  pinned,
  readJson,
  scratch,
  until,
} from "../support/flowbench.ts";
import { needing, ORDINARY_USER } from "../support/needs.ts";
import { baseImage, containersOf, fromBase, podman, WITH_PODMAN } from "../support/podman.ts";
import { sandboxContract } from "../support/sandbox_contract.ts";
import {
  act,
  assertDollars,
  po,
  say,
  scriptedModel,
  served,
  shell,
} from "../support/scripted_model.ts";
import { SOLVE, tinyBench, writeFiles } from "../support/tiny_bench.ts";

const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin";
const own = scratch("user");
const cleanUps = [];

/** The command that gives the user all of the tests' folders, and then runs its arguments. */
const AS_USER = [
  ...[
    "/bin/sh",
    "-c",
    `find "$0" -path "$1" -prune -o -exec chown -h $2: {} +; user=$2; shift 2
    exec setpriv --reuid $user --regid $user --clear-groups "$@"`,
  ],
  ...[dirname(dirname(own)), join(own, "data/containers"), ORDINARY_USER],
];

const user = once(async () => {
  const [binary, claude] = [join(own, "flowbench"), join(own, "claude")];
  Deno.copyFileSync(flowbenchCommand()[0], binary);
  Deno.copyFileSync(await pinned(), claude);
  const env = {
    PATH: SYSTEM_PATH,
    FLOWBENCH_CLAUDE: claude,
    XDG_CACHE_HOME: join(own, "cache"),
    DENO_DIR: "",
    npm_config_userconfig: "",
    npm_config_cache: "",
  };
  const uid = Number((await runTool(["id", "-u", ORDINARY_USER])).stdout);
  return { command: [...AS_USER, binary], env, uid };
});

async function withPodman(more) {
  const { env, ...rest } = await user();
  const PATH = `${WITH_PODMAN.PATH.split(":")[0]}:${SYSTEM_PATH}`;
  const own = { XDG_DATA_HOME: "", XDG_RUNTIME_DIR: "" };
  return {
    ...rest,
    image: await baseImage(),
    env: { ...env, ...WITH_PODMAN, ...own, PATH, ...more },
  };
}

const ROOTLESS = { XDG_DATA_HOME: join(own, "data"), XDG_RUNTIME_DIR: "" };

async function rootlessPodman(...args) {
  const env = { ...WITH_PODMAN, ...ROOTLESS, HOME: own, PATH: SYSTEM_PATH };
  const $ = trustedShell({ cwd: "/", env });
  return (await $`${AS_USER} podman ${args}`).stdout.split("\n").filter(Boolean);
}

const rootless = once(async () => {
  // With a longer path, each container takes 20 s to end.
  const runtime = Deno.makeTempDirSync({ dir: "/tmp" });
  Deno.chownSync(runtime, (await user()).uid, null);
  ROOTLESS.XDG_RUNTIME_DIR = runtime;
  const place = await withPodman(ROOTLESS);
  await podman("save", "--output", join(own, "image.tar"), place.image);
  // The reset also ends the process that holds its user namespace. It fails if the last container's
  // clean-up is still writing its log.
  const reset = () => rootlessPodman("system", "reset", "--force");
  cleanUps.push(() => reset().catch(reset).then(() => remove(runtime)));
  await rootlessPodman("load", "--input", join(own, "image.tar"));
  return place;
});

/** As with Docker, the engine is root's, and a container's root is not the user. */
const rootsEngine = once(async () => {
  const socket = join(own, "engine");
  const args = ["system", "service", "--time", "0", `unix://${socket}`];
  const service = new Deno.Command("podman", { args, env: WITH_PODMAN, stderr: "null" }).spawn();
  cleanUps.push(() => service.kill());
  service.unref();
  await until(() => exists(socket));
  return await withPodman({ CONTAINER_HOST: `unix://${socket}` });
});

const needs = needing("account", "bwrap", "podman");

sandboxContract("bubblewrap, as an ordinary user", { needs, place: user });

describe("containers, as an ordinary user", needs, () => {
  after(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));

  sandboxContract("rootless Podman", {
    needs,
    place: rootless,
    containers: (pid) => containersOf(pid, rootlessPodman),
  });

  for (
    const [name, place] of Object.entries({
      "root's engine": rootsEngine,
      "rootless Podman": rootless,
    })
  ) {
    it(`a whole one on ${name} has a git that works, and a subagent that is billed`, async () => {
      const options = await place();
      const cwd = writeFiles(scratch(), {
        "tasks/t/instruction.md": "Commit a note.\n",
        "tasks/t/task.toml": "",
        "tasks/t/environment/Dockerfile": `${await fromBase()}WORKDIR /app\nRUN touch /etc/a a`,
        "tasks/t/tests/test.sh": "git log | grep -c 'Add the note' >/logs/verifier/reward.txt\n",
      });
      await using model = await scriptedModel({
        worker: [
          act({ do: "subagent", prompt: "Write the note." }),
          say("Shall I commit it?"),
          shell("git add -A && git commit -m 'Add the note'"),
        ],
        subagent: [shell("umask 077; echo hello >note; sleep 2")],
        po: [po("question", "Yes.")],
      });
      const score = (await expectExit(0, ["run", "bare", "--json"], { ...options, cwd, model }))
        .json();
      assert.match(model.exchanges.at(-2).request.last, /Add the note/);
      assert.deepEqual([score.passed, score.turns, score.usd_is_lower_bound], [true, 2, false]);
      assertDollars(score.usd + score.usd_po, served(model.exchanges));
      assert.match(Deno.readTextFileSync(join(score.folder, "post.diff")), /^\+hello$/m);
    });
  }
});

describe("a copied binary, on a machine with no bubblewrap", needing("account", "debian"), () => {
  it("fetches it, validates, and makes a run in the sandbox", async () => {
    const programs = scratch("programs");
    for (const name of namesIn("/usr/bin").filter((name) => !/bwrap|claude/.test(name))) {
      Deno.symlinkSync(join("/usr/bin", name), join(programs, name));
    }
    const { command, env } = await user();
    const fresh = { PATH: programs, XDG_CACHE_HOME: scratch("cache"), FLOWBENCH_CLAUDE: "" };
    const options = { cwd: tinyBench(), command, env: { ...env, ...fresh, RUN_TAG: "smoke" } };
    const { stderr } = await expectExit(0, ["validate", "1", "2"], options);
    assert.match(stderr, /Fetching bubblewrap/);
    assert.doesNotMatch(stderr, /no sandbox/);

    await using model = await scriptedModel({ worker: [SOLVE] });
    await expectExit(0, ["run", "bare"], { ...options, model });
    const { passed, isolation } = readJson(options.cwd, "runs/bare-r1-smoke/score.json");
    assert.deepEqual([passed, isolation], [true, "sandbox"]);
  });
});
