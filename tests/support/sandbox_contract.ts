// What every sandbox must give a run, tried with the real Claude Code CLI.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { ownPath } from "../../lib/bench/embedded.ts";
import { exists, namesIn, walk } from "../../lib/system/files.ts";
import { cachePath } from "../../lib/system/places.ts";
import { runTool } from "../../lib/system/shell.ts";
import { DUMMY_KEY, expectExit, readJson, scratch, start, until } from "./flowbench.ts";
import { assertDollars, hang, scriptedModel, served, shell } from "./scripted_model.ts";
import { ORACLE_CANARY, SOLVE, TINY_TASK, tinyBench, writeFiles } from "./tiny_bench.ts";

/** Asks for a URL directly and through the proxy, and prints how each ended. */
const REACH =
  `const http = require("http"), url = process.argv[1], proxy = new URL(process.env.HTTP_PROXY);
const ask = (options) => new Promise((done) =>
  http.get(options, (reply) => done(reply.resume().statusCode)).on("error", (error) => done(error.code)));
Promise.all([ask(url), ask({ host: proxy.hostname, port: proxy.port, path: url })])
  .then((endings) => console.log(endings.join(" ")))`;

async function commandLines(): Promise<string> {
  return (await runTool(["ps", "-axww", "-o", "command="])).stdout;
}

/** `place` gives the `env`, `command` and `uid` of flowbench, and the task's `image`, if any. */
export function sandboxContract(name, { needs, place, containers = (_pid) => [] }) {
  const benchWith = async (files = {}) =>
    tinyBench({ "tasks/greet.jsonc": { ...TINY_TASK, image: (await place()).image }, ...files });

  describe(`a worker in ${name}`, needs, () => {
    it("sees nothing of the bench, reaches only its model, and makes files of ours", async () => {
      const { env, command, uid = Deno.uid() } = await place();
      let requests = 0;
      const other = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => {
        requests++;
        return new Response("the finished change");
      });
      const url = `http://127.0.0.1:${other.addr.port}/`;
      const home = writeFiles(scratch(), { "notes.txt": ORACLE_CANARY });
      const cwd = await benchWith();
      // Even a folder that the user shows must not show the bench in it.
      writeFiles(dirname(cwd), { "shown.txt": "shown" });
      writeFiles(home, { ".config/flowbench/settings.jsonc": { expose: [dirname(cwd)] } });
      const ours = [
        join(cwd, "hidden"),
        join(home, "notes.txt"),
        join(ownPath(), "hidden"),
        cachePath("repos"),
        join(dirname(cwd), "shown.txt"),
      ];
      const saw = {};
      const noting = (key, next) => (request) => {
        saw[key] = request.last;
        return next;
      };
      await using model = await scriptedModel({
        worker: [
          SOLVE,
          shell(
            `for path in ${
              ours.join(" ")
            }; do (cat $path || { test -d $path && ls $path/; }) >/dev/null 2>&1 && echo $path; done`,
          ),
          noting("paths", shell(`node -e '${REACH}' ${url}`)),
          noting("network", shell("touch made; chown 1234 made 2>/dev/null; pwd")),
          async ({ last }) => {
            const work = last.trim();
            saw.owners = new Set(walk(work).map((path) => Deno.lstatSync(join(work, path)).uid));
            saw.commands = await commandLines();
            return { text: "Done." };
          },
        ],
      });
      const args = ["run", "bare", "--json"];
      const run = expectExit(0, args, { cwd, model, command, env: { ...env, HOME: home } });
      const score = (await run.finally(() => other.shutdown())).json();

      assert.equal(score.passed, true);
      assert.equal(saw.paths.trim(), ours.at(-1));
      assert.match(saw.network.trim(), /^E(CONNREFUSED|PERM) 403$/);
      assert.equal(requests, 0);
      assert.deepEqual([...saw.owners], [uid]);
      assert.ok(!saw.commands.includes(DUMMY_KEY));
      assertDollars(score.usd + score.usd_po, served(model.exchanges));
    });

    it("is billed for an interrupted turn, as a lower bound since a call was cut off", async () => {
      let waiting = false;
      await using model = await scriptedModel({
        worker: [SOLVE, () => {
          waiting = true;
          return hang();
        }],
      });
      const cwd = await benchWith();
      const { pid, outcome } = await start(["run", "bare"], { ...await place(), cwd, model });
      await until(() => waiting, 600);
      Deno.kill(pid, "SIGINT");
      assert.equal((await outcome).code, 130);
      const score = readJson(cwd, "runs/bare-r1/score.json");
      assert.deepEqual([score.status, score.usd_is_lower_bound], ["interrupted", true]);
      assertDollars(score.usd, served(model.exchanges));
      assert.deepEqual(await containers(pid), []);
    });

    it("leaves nothing after kill -9, in a turn or between two, and a resume", async () => {
      const cwd = await benchWith({ "matrix.txt": "bare 1\n" });
      const sleep = `sleep 9${Deno.pid}`;
      const isSleeping = async () => (await commandLines()).split("\n").includes(sleep);
      let stage = "in a turn";
      await using model = await scriptedModel({
        worker: [SOLVE, () => shell(stage === "in a turn" ? sleep : "true")],
        intercept({ forPo }) {
          if (!forPo || stage !== "between turns") return undefined;
          stage = "waiting for the PO";
          return hang();
        },
      });
      const temp = scratch("temp");
      const { env, command, image } = await place();
      const options = { cwd, model, command, env: { ...env, TMPDIR: temp } };
      const killWhen = async (condition) => {
        const { pid, outcome } = await start(["matrix"], options);
        await until(condition, 600);
        Deno.kill(pid, "SIGKILL");
        await outcome;
        return pid;
      };

      const first = await killWhen(isSleeping);
      // It must stop spending at once, and not only when someone resumes.
      await until(async () => !await isSleeping() && (await containers(first)).length === 0);
      stage = "between turns";
      const second = await killWhen(() => stage === "waiting for the PO");
      assert.equal((await containers(second)).length, image ? 1 : 0);

      await expectExit(0, ["matrix"], options);
      assert.equal(readJson(cwd, "runs/bare-r1/score.json").passed, true);
      assert.deepEqual(await containers(second), []);
      assert.deepEqual(namesIn(temp).filter((name) => exists(join(temp, name, "home"))), []);
    });
  });
}
