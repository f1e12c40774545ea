import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../tests/support/flowbench.ts";
import { needing } from "../../tests/support/needs.ts";
import { SERVICE_EXAMPLES } from "../authoring/add/service_examples.ts";
import { servicesSchema } from "../bench/services.ts";
import { NO_ACCESS } from "./access.ts";
import { bubblewrap } from "./bubblewrap.ts";
import { capture } from "./capture.ts";
import { basicEnvironment } from "./environment.ts";
import { PreludeError } from "./prelude.ts";

/** Runs shell lines beside these services, each in a new sandbox on the same folders, as turns do. */
function workspace(services) {
  const tmp = scratch("it's tmp");
  const access = { ...NO_ACCESS, write: [tmp], services: servicesSchema.parse(services) };
  const env = basicEnvironment({ home: tmp, tmp });
  return async (script, seconds = 120) => {
    const spec = { argv: ["/bin/sh", "-c", script], cwd: tmp, env, sandbox: bubblewrap, access };
    return (await capture({ ...spec, stdin: "input\n" }, { seconds })).output.trim();
  };
}

describe("a service", needing("bwrap"), () => {
  it("is ready before the program, is not root, and leaves it its input and its time", async () => {
    const run = workspace({
      slow: {
        command: 'cat; sleep 4; id -u >"$TMPDIR/uid"; echo noise; exec sleep 600',
        ready: 'test -s "$TMPDIR/uid"',
        env: { name: "it's $HOME" },
      },
    });
    assert.match(await run('cat uid -; echo "$name"', 3), /^[1-9]\d*\ninput\nit's \$HOME$/);
  });

  it("that ends or is never ready gives its log, and the program does not run", async () => {
    const ending = workspace({ db: { command: "echo no licence; exit 3", ready: "false" } });
    await assert.rejects(ending("true"), (error) => {
      assert.ok(error instanceof PreludeError);
      assert.match(error.message, /service db did not start: .*exit 3\. Its log:\nno licence/);
      return true;
    });
    const stuck = workspace({ db: { command: "true", ready: "sleep 600", timeoutSeconds: 1 } });
    await assert.rejects(stuck("true"), /not ready after 1 s/);
  });

  it("that prints without end goes on, and fills no disk", async () => {
    const command = 'head -c 200000000 /dev/zero && touch "$TMPDIR/printed"; exec yes';
    const run = workspace({ loud: { command, ready: 'test -e "$TMPDIR/printed"' } });
    assert.ok(parseInt(await run("du -sk .services")) < 5000);
  });

  it("starts empty if it cannot start from the data of the last turn", async () => {
    const command = 'mkdir once || exit; echo >>"$TMPDIR/starts"; touch "$TMPDIR/up"';
    const run = workspace({ db: { command, ready: 'rm "$TMPDIR/up"' } });
    await run("true");
    assert.equal(await run("wc -l <starts"), "2");
  });
});

const EXAMPLES = {
  postgres: {
    add:
      'psql -q "$DATABASE_URL" -c "create table if not exists t (); insert into t default values"',
    count: 'psql -Atc "select count(*) from t"',
  },
  redis: { add: 'redis-cli -u "$REDIS_URL" incr n', count: "redis-cli get n" },
};

for (const [name, { add, count }] of Object.entries(EXAMPLES)) {
  it(
    `${name} keeps its data from turn to turn, and apart by lane`,
    needing("bwrap", name),
    async () => {
      const lanes = [1, 2].map(() => workspace({ [name]: SERVICE_EXAMPLES[name] }));
      const script = `${add} >/dev/null 2>&1; ${count}`;
      assert.deepEqual(await Promise.all(lanes.map((run) => run(script))), ["1", "1"]);
      assert.equal(await lanes[0](script), "2");
    },
  );
}
