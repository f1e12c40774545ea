import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { listAttempts, listRuns } from "../../lib/store/out_folder.ts";
import { seededRandom } from "../../lib/stats/random.ts";
import { exists, namesIn, readTextIfAny, remove, walk, writeText } from "../../lib/system/files.ts";
import { sleep } from "../../lib/system/interrupt.ts";
import { signal } from "../../lib/system/processes.ts";
import {
  expectExit,
  flowbenchCommand,
  readJson,
  scratch,
  start,
  until,
} from "../support/flowbench.ts";
import {
  assertAllPassed,
  attemptsIn,
  leasesIn,
  litterIn,
  logOf,
  matrixBench,
  processesUsing,
  scoresIn,
  STEADY,
} from "../support/matrix.ts";
import { needing } from "../support/needs.ts";
import { hang, scriptedModel, shell } from "../support/scripted_model.ts";

const KILLS = 20;

function assertWhole(out: string): void {
  for (const path of walk(join(out, "runs")).filter((path) => !path.includes(".draft"))) {
    const text = Deno.readTextFileSync(join(out, "runs", path));
    if (path.endsWith(".json")) JSON.parse(text);
    if (path.endsWith(".jsonl")) {
      text.split("\n").filter(Boolean).forEach((line) => JSON.parse(line));
    }
  }
}

/** All that a run came to, but its time. */
function resultsIn(out: string): unknown {
  return Object.entries(scoresIn(out)).map(([name, { wall_s: _, ...score }]) => ({
    name,
    score,
    diff: readTextIfAny(join(out, "runs", name, "post.diff")),
    shown: readTextIfAny(join(out, "work", name, "src/greet.mjs")),
    logged: logOf(out).filter((line) => line.includes(` ${name} passed`)).length,
  }));
}

describe("a matrix that is killed", () => {
  it(
    `at ${KILLS} seeded random moments ends as an undisturbed one does`,
    needing("bwrap"),
    async () => {
      const cwd = matrixBench("bare 1-2\nplain 1-2\n");
      const env = { TMPDIR: scratch("tmp") };
      let [calls, killed] = [0, false];
      // An agent that outlived the kill would wait here for ever.
      await using model = await scriptedModel({
        ...STEADY,
        intercept: () => {
          calls++;
          return killed ? hang() : undefined;
        },
      });
      const matrix = (out) => ["matrix", "--require-sandbox", "--out", out];
      const undisturbed = scratch();
      await expectExit(0, matrix(undisturbed), { cwd, model, env });
      assertAllPassed(undisturbed, ["bare-r1", "bare-r2", "plain-r1", "plain-r2"]);

      // A moment is an event and a delay, so that a slow machine is hit in the same phases as a
      // quick one.
      const having = (file) => (out) =>
        listRuns(out).filter((run) => exists(join(run, file))).length;
      const started = (out) => having("meta.json")(out) + listAttempts(out).length;
      const scratchFolders = () => namesIn(env.TMPDIR).length;
      const events = [
        scratchFolders,
        started,
        () => calls,
        ...["driver.json", "work.bundle", "score.json"].map(having),
      ];
      const random = seededRandom(4);
      const seen = { kills: 0, rescued: 0, discarded: 0 };
      while (seen.kills < KILLS) {
        const out = scratch();
        const paid = new Map<string, string>();
        for (let done = false; !done;) {
          const [event, delay] = [
            events[Math.floor(random() * events.length)],
            random() ** 3 * 0.6,
          ];
          const before = event(out);
          const { pid, outcome } = await start(matrix(out), { cwd, model, env });
          let ended = false;
          outcome.then(() => {
            ended = true;
          });
          await until(() => ended || (seen.kills < KILLS && event(out) > before), 600);
          await sleep(delay);
          if (!ended) {
            killed = true;
            signal(pid, "SIGKILL");
          }
          const { code, output } = await outcome;
          await until(() => processesUsing(env.TMPDIR).length === 0);
          done = code !== 137;
          killed = false;
          if (done) assert.equal(code, 0, output);
          else seen.kills++;
          assertWhole(out);
          for (const run of listRuns(out).filter((run) => exists(join(run, "driver.json")))) {
            if (readJson(run, "driver.json").end_reason !== "done" || paid.has(run)) continue;
            paid.set(run, readJson(run, "meta.json").started_at);
            if (!exists(join(run, "score.json"))) seen.rescued++;
          }
        }
        assert.deepEqual(resultsIn(out), resultsIn(undisturbed));
        for (const [run, startedAt] of paid) {
          assert.equal(readJson(run, "meta.json").started_at, startedAt, run);
        }
        for (const { status, end_reason } of Object.values(attemptsIn(out))) {
          assert.deepEqual([status, end_reason], ["interrupted", "crashed"]);
          seen.discarded++;
        }
        assert.deepEqual(litterIn(out, { env }), []);
      }
      assert.ok(seen.rescued > 0 && seen.discarded > 0, JSON.stringify(seen));
    },
  );

  it(
    "in a turn keeps that attempt's spend, though its temp folder is gone as after a reboot",
    needing("bwrap"),
    async () => {
      const cwd = matrixBench("bare 1");
      const env = { TMPDIR: scratch("tmp") };
      await using stuck = await scriptedModel({ worker: [STEADY.worker[0], hang] });
      const { pid, outcome } = await start(["matrix"], { cwd, model: stuck, env });
      await until(() => leasesIn(cwd)[0]?.usd > 0.09);
      signal(pid, "SIGKILL");
      await outcome;
      await until(() => processesUsing(env.TMPDIR).length === 0);
      remove(env.TMPDIR);
      assert.equal(
        (await expectExit(0, ["status"], { cwd })).stdout,
        "0 of 1 scored, 1 waiting; at least $0.10 spent\n",
      );

      await using model = await scriptedModel(STEADY);
      await expectExit(3, ["matrix", "--budget", "0.1"], { cwd, model });
      const { stdout } = await expectExit(0, ["matrix"], { cwd, model });
      assert.equal(
        stdout,
        "1 of 1 scored; at least $0.26 spent, $0.10 of it wasted on discarded attempts\n",
      );
      assert.equal(readJson(cwd, "runs/bare-r1/meta.json").attempt, 2);
    },
  );
});

describe("Ctrl-C", () => {
  it(
    "to the whole process group stops every lane and keeps the exact spend",
    needing("linux"),
    async () => {
      const cwd = matrixBench("bare 1-3");
      const env = { TMPDIR: scratch("tmp") };
      let waiting = 0;
      await using model = await scriptedModel({
        worker: [STEADY.worker[0], () => {
          waiting++;
          return hang();
        }],
      });
      const { pid, outcome } = await start(["matrix"], {
        cwd,
        model,
        env,
        command: ["setsid", ...flowbenchCommand()],
      });
      await until(() => waiting === 2);
      signal(-pid, "SIGINT");
      const { code, stdout } = await outcome;
      assert.equal(code, 130);
      assert.match(stdout, /^0 of 3 scored, 2 interrupted, 1 waiting; .*\$0\.20 spent/);
      assert.deepEqual(
        Object.values(scoresIn(cwd)).map(({ end_reason, usd }) => [end_reason, usd]),
        [
          ["signal", 0.1],
          ["signal", 0.1],
        ],
      );
      await until(() => processesUsing(env.TMPDIR).length === 0);
      assert.deepEqual(litterIn(cwd, { env }), []);
    },
  );
});

// $1 is a small disk, which fills up when $2/fill appears.
// The command runs twice, with the disk cleared in between.
const ON_A_SMALL_DISK = `disk=$1 notes=$2; shift 2
(until [ -e "$notes/fill" ]; do sleep 0.05; done; head -c "$(cat "$notes/fill")" /dev/zero >"$disk/filler"; : >"$notes/full") 2>/dev/null &
"$@" 2>"$notes/first"; echo "exit $?" >>"$notes/first"
rm "$disk/filler" && "$@" && cp -R "$disk" "$notes/disk"`;

describe("a full disk", () => {
  const MB = 1 << 20;

  async function onSmallDisk({ holds, filler, work = [] }) {
    const [cwd, disk, notes] = [matrixBench("bare 1"), scratch("disk"), scratch()];
    const fill = async () => {
      writeText(join(notes, "size"), String(filler));
      Deno.renameSync(join(notes, "size"), join(notes, "fill"));
      await until(() => exists(join(notes, "full")));
      return STEADY.worker[0];
    };
    await using model = await scriptedModel({
      ...STEADY,
      worker: [...work, fill, STEADY.worker[1]],
    });
    const env = { TMPDIR: holds === "temp" ? disk : scratch("tmp") };
    const mount = [
      "bwrap",
      "--dev-bind",
      "/",
      "/",
      "--die-with-parent",
      "--size",
      `${16 * MB}`,
      "--tmpfs",
      disk,
    ];
    const command = [
      ...mount,
      "sh",
      "-c",
      ON_A_SMALL_DISK,
      "sh",
      disk,
      notes,
      ...flowbenchCommand(),
    ];
    await expectExit(0, ["matrix", "--out", holds === "out" ? disk : cwd], {
      cwd,
      model,
      env,
      command,
    });
    assert.match(Deno.readTextFileSync(join(notes, "first")), /the disk is full[^]*exit 3/);
    const out = holds === "out" ? join(notes, "disk") : cwd;
    assertAllPassed(out, ["bare-r1"]);
    assertWhole(out);
    assert.deepEqual(
      litterIn(out, { env: holds === "temp" ? { TMPDIR: join(notes, "disk") } : env }),
      [],
    );
    return Object.values(attemptsIn(out)).map(({ status }) => status);
  }

  it(
    "under the runs stops the matrix, which goes on when there is room",
    needing("bwrap"),
    async () => {
      assert.deepEqual(await onSmallDisk({ holds: "out", filler: 17 * MB }), ["interrupted"]);
    },
  );

  it("under the work copy is never scored as the worker's failure", needing("bwrap"), async () => {
    assert.deepEqual(await onSmallDisk({ holds: "temp", filler: 17 * MB }), ["interrupted"]);
  });

  it("that has no room for a finished run's work loses none of it", needing("bwrap"), async () => {
    const work = [
      shell(`node -e "fs.writeFileSync('noise.bin', crypto.randomBytes(${1.5 * MB}))"`),
    ];
    assert.deepEqual(await onSmallDisk({ holds: "out", filler: 15 * MB, work }), []);
  });
});
