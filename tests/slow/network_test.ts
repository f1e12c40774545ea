import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { loadBench } from "../../lib/bench/bench.ts";
import { expectExit, readJson, scratch } from "../support/flowbench.ts";
import { FAR_LOOPBACK, textServer } from "../support/loopback.ts";
import { needing } from "../support/needs.ts";
import { repoWith } from "../support/repos.ts";
import { shellBench, shellWorkers } from "../support/shell_workers.ts";
import { TINY_TASK, tinyBench, writeFiles } from "../support/tiny_bench.ts";

const SEALED = { "bench.jsonc": { name: "tiny", settings: { network: "sealed" } } };
const NO_USER_PROXY = { NO_PROXY: "*", no_proxy: "*" };
const stored = (cwd, run, file) => readJson(cwd, "runs", run, file);

describe("a sealed network", needing("bwrap", "curl"), () => {
  it("refuses what is not under hosts, and shows it by config", async () => {
    using docs = await textServer("docs", FAR_LOOPBACK);
    using answers = await textServer("answers", FAR_LOOPBACK);
    const cwd = shellBench({
      bare: `curl -fs ${docs.address} && solve`,
      nosy: `curl -fs ${answers.address} || solve`,
    }, { ...SEALED, "matrix.txt": "bare 1\nnosy 1\n" });
    await expectExit(0, ["matrix", "--hosts", docs.address], { cwd, env: NO_USER_PROXY });

    const scores = ["bare-r1", "nosy-r1"].map((run) => stored(cwd, run, "score.json"));
    assert.deepEqual(scores.map(({ passed }) => passed), [true, true]);
    assert.deepEqual(scores.map((score) => score.refused_hosts), [[], [answers.address]]);
    assert.equal(answers.connections, 0);
    const { network, hosts } = stored(cwd, "bare-r1", "meta.json").conditions;
    assert.deepEqual([network, hosts], ["sealed", [docs.address]]);
    const { stdout } = await expectExit(0, ["analyze", "--json"], { cwd });
    assert.ok(stdout.includes(`nosy in 1 of 1 (${answers.address})`), stdout);
  });

  it("is named as a suspect when the worker gets nowhere", async () => {
    using model = await textServer("answer", FAR_LOOPBACK);
    const cwd = shellBench({ bare: `curl -fs ${model.address} || exit 1` }, SEALED);
    const { cause } = (await expectExit(1, ["run", "bare", "--json"], { cwd })).json();
    assert.ok(cause.includes(`The sealed network refused ${model.address}.`), cause);
  });

  it("that was registered and then opened is a deviation, named before the first run", async () => {
    const cwd = shellBench({ bare: "solve", other: "solve" }, {
      ...SEALED,
      "matrix.txt": "bare 1-5\nother 1-5\n",
    });
    await expectExit(0, ["plan", "--register"], { cwd });
    const { stderr } = await expectExit(0, ["matrix", "--network", "open"], { cwd });
    assert.match(stderr, /^warning: The network of bare was registered as sealed, but is open/);
    assert.match(stderr, /no candidate can pass the gate/);
  });
});

describe("the network", needing("bwrap", "curl"), () => {
  it("is sealed unless the user opens it", async () => {
    using mine = await textServer("deleted");
    const cwd = shellBench({ bare: `curl -s -X DELETE ${mine.address} >&2; solve` });
    await expectExit(0, ["run", "bare"], { cwd });
    assert.equal(stored(cwd, "bare-r1", "meta.json").conditions.network, "sealed");
    assert.equal(mine.connections, 0);
    await expectExit(0, ["run", "bare", "--tag", "open", "--network", "open"], { cwd });
    assert.match(mine.heads.join(), /^DELETE/);
  });

  it("is sealed for the PO too", async () => {
    using mine = await textServer("");
    const script = `curl -s ${mine.address}; echo '{"kind": "done"}'`;
    const configs = { bare: { agent: "command", command: ["sh", "-c", script] } };
    const cwd = tinyBench({ "packs/configs.jsonc": { configs } });
    await expectExit(0, ["run", "bare"], { cwd });
    assert.equal(mine.connections, 0);
    await expectExit(0, ["run", "bare", "--tag", "open", "--network", "open"], { cwd });
    assert.equal(mine.connections, 2);
  });

  it("is not opened by a bench", async () => {
    for (const settings of [{ network: "open" }, { hosts: ["*"] }]) {
      const cwd = shellBench({ bare: "solve" }, { "bench.jsonc": { settings } });
      const { stderr } = await expectExit(2, ["run", "bare"], { cwd });
      assert.match(stderr, RegExp(`has "${Object.keys(settings)}".* Give --network open or`));
    }
  });

  it("of a campaign that began open stays so only if the user says it again", async () => {
    const cwd = shellBench({ bare: "solve", other: "solve" }, { "matrix.txt": "bare 1-2\n" });
    await expectExit(0, ["run", "bare", "--network", "open"], { cwd });
    for (const args of [["matrix"], ["run", "other"], ["decide", "bare", "other", "--budget=9"]]) {
      assert.match(
        (await expectExit(2, args, { cwd })).stderr,
        /began with an open.*--network open/,
      );
    }
    await expectExit(0, ["matrix", "--network", "open"], { cwd });
    assert.equal(stored(cwd, "bare-r2", "meta.json").conditions.network, undefined);
  });

  for (const key of ['network_mode = "no-network"', "allow_internet = false"]) {
    it(`is sealed for a Harbor task with ${key}, whatever the user says`, async () => {
      using answer = await textServer("42");
      const cwd = writeFiles(scratch(), {
        "tasks/t/instruction.md": "Answer.",
        "tasks/t/task.toml": `[environment]\n${key}\n`,
        "tasks/t/environment/answer": "",
        "tasks/t/tests/test.sh": "grep -c 42 answer >/logs/verifier/reward.txt; true",
        "matrix.txt": "bare 1\n",
        ...shellWorkers({ bare: `curl -s ${answer.address} >answer; touch tried` }),
      });
      await expectExit(0, ["matrix", "--network", "open", "--hosts", answer.address], { cwd });
      assert.deepEqual([stored(cwd, "bare-r1", "score.json").passed, answer.connections], [
        false,
        0,
      ]);
      assert.equal(stored(cwd, "bare-r1", "meta.json").conditions.network, "sealed");
    });
  }
});

describe("a task with services", needing("bwrap", "curl"), () => {
  const serve = "require('http').createServer((_, out) => out.end('up')).listen(8080)";
  const web = {
    command: `node -e "${serve}"`,
    ready: "curl -fs $WEB",
    env: { WEB: "http://127.0.0.1:8080" },
  };
  const taskWith = (service) => ({
    "tasks/greet.jsonc": {
      ...TINY_TASK,
      services: { web: service },
      typecheck: { command: "curl -fs $WEB" },
    },
  });

  it("gives them to the worker and the checks, and keeps an open network open", async () => {
    using far = await textServer("far", FAR_LOOPBACK);
    const cwd = shellBench(
      { bare: `curl -fs $WEB ${far.address} --fail-early && solve` },
      taskWith(web),
    );
    const ran = await expectExit(0, ["run", "bare", "--json", "--network", "open"], {
      cwd,
      env: NO_USER_PROXY,
    });
    assert.deepEqual([ran.json().passed, ran.json().typecheck], [true, true]);
  });

  it("is rehearsed, though the model is on this machine's loopback", async () => {
    const cwd = tinyBench(taskWith(web));
    const ran = await expectExit(0, ["run", "bare", "--rehearse", "--json"], { cwd });
    assert.equal(ran.json().passed, true);
  });

  // Only a check has $REPORT.
  for (const [whose, fails] of [["the worker", "-z"], ["a check", "-n"]]) {
    it(`is invalid, with the log, if one does not start for ${whose}`, async () => {
      const command = `[ ${fails} "$REPORT" ] && echo out of licences && exit 1; ${web.command}`;
      const cwd = shellBench({ bare: "solve" }, taskWith({ ...web, command }));
      const score = (await expectExit(1, ["run", "bare", "--json"], { cwd })).json();
      assert.deepEqual([score.status, score.passed], ["invalid", null]);
      assert.match(score.cause, /^the service web did not start.*\nout of licences/);
    });
  }
});

describe("task add --services", needing("bwrap", "redis"), () => {
  it("runs the commit's tests beside them, and writes them into the task", async () => {
    const { path } = await repoWith({
      "Start": { "count.sh": "echo 0\n" },
      "Count visits": {
        "count.sh": "redis-cli incr visits\n",
        "tests/count.sh": 'test "$(sh count.sh)" = 1\n',
      },
    });
    const cwd = tinyBench();
    const stated = ["--test", "sh tests/count.sh", "--test-files", "tests/**", "--setup", "none"];
    const add = ["task", "add", "count", "--repo", path, "--commit", "HEAD", ...stated];
    await expectExit(0, [...add, "--services", "redis"], { cwd });
    const { services } = (await loadBench(cwd)).task("count");
    assert.deepEqual(Object.keys(services), ["redis"]);
  });
});
