import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { ALPHA, normalQuantile } from "./distributions.ts";
import { logRatio } from "./log_ratio.ts";
import { outlook, type PlannedTest } from "./power.ts";
import { seededRandom } from "./random.ts";
import { detectableGain, detectableRatio, repsNeeded } from "./sample_size.ts";
import { lookShares } from "./spending.ts";
import { sum } from "./summary.ts";

const ONE_TO_TWENTY = Array.from({ length: 20 }, (_, i) => i + 1);

function trial(n: number, looks: number[] = []): PlannedTest {
  return { sizes: [{ candidate: n, baseline: n }], alpha: ALPHA, looks };
}

/** How often `draws` pairs of configs with log-normal costs, `ratio` apart, get a verdict. */
function costVerdictRate(n: number, options: { ratio: number; draws: number }): number {
  const random = seededRandom(n);
  const costs = (scale: number): number[] =>
    Array.from({ length: n }, () => scale * Math.exp(0.3 * normalQuantile(random() || 0.5)));
  let verdicts = 0;
  for (let draw = 0; draw < options.draws; draw++) {
    if ((logRatio([{ candidate: costs(options.ratio), baseline: costs(1) }]).p ?? 1) <= ALPHA) {
      verdicts++;
    }
  }
  return verdicts / options.draws;
}

describe("identical configs", () => {
  it("get a verdict on quality at most 5% of the time for each n to 20, with and without looks", () => {
    for (const n of ONE_TO_TWENTY) {
      const quarters = [...new Set([1, 2, 3, 4].map((part) => Math.ceil(n * part / 4)))];
      for (const looks of [[], quarters, ONE_TO_TWENTY.slice(0, n)]) {
        for (let percent = 5; percent < 100; percent += 5) {
          const { power } = outlook(trial(n, looks), {
            candidate: percent / 100,
            baseline: percent / 100,
          });
          assert.ok(power <= 0.05, `n=${n}, looks ${looks}, ${percent}%: ${power}`);
        }
      }
    }
  });

  it("get a verdict on cost at most 5% of the time for each n to 20, within the simulation's error", () => {
    const draws = 1500;
    const rates = ONE_TO_TWENTY.map((n) => costVerdictRate(n, { ratio: 1, draws }));
    const error = Math.sqrt(0.05 * 0.95 / draws);
    rates.forEach((rate, i) => assert.ok(rate <= 0.05 + 3 * error, `n=${i + 1}: ${rate}`));
    assert.equal(rates[0], 0);
    const overall = sum(rates.slice(1)) / 19;
    assert.ok(
      overall > 0.035 && overall <= 0.05 + 3 * error / Math.sqrt(19),
      `overall: ${overall}`,
    );
  });
});

describe("power", () => {
  const rates = { candidate: 0.9, baseline: 0.6 };

  it("has the known values for 60% against 90%", () => {
    assert.deepEqual([10, 20, 40].map((n) => outlook(trial(n), rates).power.toFixed(3)), [
      "0.152",
      "0.492",
      "0.852",
    ]);
  });

  it("is simulated for several tasks, and agrees with enumeration when the second task is empty", () => {
    const padded = { ...trial(20), sizes: [...trial(20).sizes, { candidate: 0, baseline: 0 }] };
    assert.ok(Math.abs(outlook(padded, rates).power - 0.492) < 0.035);
  });

  it("runs on smoothly where the trial grows too large for the exact test", () => {
    const close = { candidate: 0.7, baseline: 0.6 };
    const sized = (tasks: number, n: number, looks: number[] = []): PlannedTest => ({
      ...trial(n, looks),
      sizes: Array(tasks).fill(trial(n).sizes[0]),
    });
    const edges = [[sized(1, 300), sized(1, 301)], [sized(300, 1), sized(301, 1)], [
      sized(1, 300, [290, 300]),
      sized(1, 301, [291, 301]),
    ]];
    for (const pair of edges) {
      const [exact, approximate] = pair.map((one) => outlook(one, close).power);
      assert.ok(
        exact > 0.5 && Math.abs(exact - approximate) < 0.025,
        `${exact} against ${approximate}`,
      );
    }
  });

  it("reaches 80% at the reps needed, and not one rep sooner", () => {
    const reps = repsNeeded(rates, { tasks: 1, alpha: ALPHA })!;
    assert.ok(
      outlook(trial(reps), rates).power >= 0.8 && outlook(trial(reps - 1), rates).power < 0.8,
    );
    assert.equal(repsNeeded({ candidate: 0.61, baseline: 0.6 }, { tasks: 1, alpha: ALPHA }), null);
  });

  it("finds no gain detectable with three reps, and a little under 30 points with forty", () => {
    assert.equal(detectableGain(trial(3), 0.6), null);
    assert.equal(detectableGain(trial(40), 0.6), 0.29);
  });

  it("finds the detectable cost ratio about four times in five", () => {
    const rate = costVerdictRate(6, { ratio: detectableRatio(trial(6), 0.3)!, draws: 1000 });
    assert.ok(Math.abs(rate - 0.8) < 0.05, `${rate}`);
  });
});

describe("looks at 5, 10, 15 and 20 reps", () => {
  const looks = [5, 10, 15, 20];

  it("spend alpha as O'Brien and Fleming do", () => {
    const levels = lookShares(looks).map((share) => (share * ALPHA).toFixed(5));
    assert.deepEqual(levels, ["0.00009", "0.00549", "0.01805", "0.02637"]);
  });

  it("save at least a quarter of the runs for 30% against 90%, at some cost in power", () => {
    const rates = { candidate: 0.9, baseline: 0.3 };
    const early = outlook(trial(20, looks), rates);
    assert.ok(early.runs <= 30, `${early.runs} runs`);
    assert.ok(early.power < outlook(trial(20), rates).power && early.power > 0.9);
  });
});
