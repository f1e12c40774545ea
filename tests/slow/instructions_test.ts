import { describe, it } from "@std/testing/bdd";
import { instructedBench, READ_AND_SOLVE } from "../support/instructed_repo.ts";
import { assertMarks, sentBy } from "../support/requests.ts";

const KEPT_BESIDE_THE_SECTION = {
  codex: ["AGENTS", "SETTING"],
  opencode: ["AGENTS", "NAMED", "BELOW"],
};

describe("instructions", () => {
  for (const [host, kept] of Object.entries(KEPT_BESIDE_THE_SECTION)) {
    it(`are shortened, replaced and removed in the requests of ${host}`, async () => {
      const run = { cwd: instructedBench(), host, worker: READ_AND_SOLVE };
      assertMarks((await sentBy("shorter", run)).sent, kept);
      assertMarks((await sentBy("replaced", run)).sent, ["NEW"]);
      assertMarks((await sentBy("none", run)).sent, []);
    });
  }
});
