import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { UsageError } from "../../system/errors.ts";
import { remove } from "../../system/files.ts";
import type { Dataset } from "./dataset.ts";
import { loadTable } from "./load_table.ts";

async function read(text: string): Promise<Dataset> {
  const folder = Deno.makeTempDirSync();
  try {
    Deno.writeTextFileSync(join(folder, "t.csv"), text);
    return await loadTable(join(folder, "t.csv"), { tasks: ["F1"], arms: ["bare"] });
  } finally {
    remove(folder);
  }
}

function refuses(text: string, message: RegExp): Promise<void> {
  return assert.rejects(read(text), (error) => {
    assert.ok(error instanceof UsageError);
    assert.match(error.message, message);
    return true;
  });
}

const HEAD = "task,config,passed,usd\n";

describe("a table of runs", () => {
  const forms = {
    "as plain CSV": `${HEAD}F1,bare,true,0.47\nF1,bare,false,1234.5\nF1,mp,true,\n`,
    "from a German spreadsheet":
      "\uFEFFErgebnisse;;;\r\n;;;\r\nTask;Config;Passed;USD\r\nF1;bare;WAHR;0,47 $\r\n;;;\r\n" +
      "F1;bare;FALSCH;1.234,50 $\r\nF1;mp;WAHR;\r\nTotal;;2;1.234,97 $\r\n",
    "with dollar signs, any case and other columns":
      `USD ($),Note,CONFIG,Task,Passed\n$0.47,"two\nlines",Bare,f1,YES\n"$1,234.50",,BARE,F1,0\nn/a,,mp,F1,1\n`,
    "with tabs, a separator hint and a repeated header":
      "sep=\t\ntask\tconfig\tpassed\tusd\nF1\tbare\tpass\t4.7E-1\ntask\tconfig\tpassed\tusd\nF1\tbare\tno\t1 234.5\nF1\tmp\tTRUE\t\n",
  };
  for (const [name, text] of Object.entries(forms)) {
    it(`is read ${name}`, async () => {
      assert.deepEqual(
        (await read(text)).runs.map((run) => [run.task, run.arm, run.rep, run.passed, run.usd]),
        [
          ["F1", "bare", 1, true, 0.47],
          ["F1", "bare", 2, false, 1234.5],
          ["F1", "mp", 1, true, null],
        ],
      );
    });
  }

  it("reads 1,234 by the other numbers in the file, and as thousands where it counts tokens", async () => {
    const { runs } = await read(
      "task;config;passed;usd;tokens\nF1;a;1;1,234;12.000\nF1;a;1;0,5;1.234\n",
    );
    assert.deepEqual(runs.map((run) => [run.usd, run.tokens]), [[1.234, 12000], [0.5, 1234]]);
    assert.equal((await read(`${HEAD}F1,a,1,1.234\n`)).runs[0].usd, 1.234);
  });

  it("refuses 1,234 when nothing says which it is", async () => {
    await refuses(
      "task;config;passed;usd\nF1;a;1;1,234\n",
      /t\.csv:2: usd is "1,234"\. That could be 1\.234 or 1234/,
    );
    await refuses(`${HEAD}F1,a,1,"1,234"\n`, /could be 1\.234 or 1234/);
  });

  it("names the line and the cause of each mistake", async () => {
    await refuses(
      `${HEAD}"F\n1",a,1,1\nF1,a,maybe,1\n`,
      /:4: passed is "maybe"\. Write true or false/,
    );
    await refuses(`${HEAD}F1,a,,1\n`, /:2: passed is empty/);
    await refuses(`${HEAD}F1,a,1,0,47\n`, /:2: more cells than the header's 4/);
    await refuses(`${HEAD}F1,a,1,-2\n`, /:2: usd is "-2"/);
    await refuses(`${HEAD}F1,a,1,€2\n`, /Write US dollars/);
    await refuses(`${HEAD}F1,,1,2\n`, /:2: config is empty/);
    await refuses(`${HEAD}F1,a,1,2\nF1,"a,1,2\n`, /:3: a quote is not closed/);
    await refuses("task,config,passed,cost\nF1,a,1,2\n", /no header row with usd\./);
    await refuses("task,config,passed,usd,USD\nF1,a,1,2,3\n", /two columns are named usd/);
    await refuses(
      "task,config,passed,usd,rep\nF1,a,1,2,1\nF1,a,0,2,1\n",
      /:3: rep is "1"\. Line 2 has the same/,
    );
    await refuses(
      "run,task,config,passed,usd\nr1,F1,a,1,2\nr1,F1,b,1,2\nr1,F1,a,1,2\n",
      /:4: .*Line 2 is the same run/,
    );
    await refuses(
      "task,config,passed,usd,status\nF1,a,1,2,success\n",
      /:2: unknown status "success"/,
    );
    await refuses("task,config,passed,usd,rehearsal\nF1,a,1,2,no\nF1,a,1,2,yes\n", /never pooled/);
    await refuses(HEAD, /no scored run/);
    await refuses("PK\x03\x04", /save the sheet as CSV/);
  });

  it("passes over a config's total, but not a task of that name", async () => {
    const tasksWith = async (usd) =>
      (await read(`${HEAD}F1,a,1,2\nF1,a,0,3\nTotal,a,1,${usd}\n`)).runs.map(({ task }) => task);
    assert.deepEqual([await tasksWith(5), await tasksWith(4)], [["F1", "F1"], [
      "F1",
      "F1",
      "Total",
    ]]);
    assert.equal((await read(`run,${HEAD}r1,F1,a,1,2\nTotal,,,1,2\n`)).runs.length, 1);
  });

  it("takes no cap from a cell that says there was none", async () => {
    const rows = ["FALSE", "0", "none", "n/a", "timeout"].map((caps) => `F1,a,1,2,${caps}\n`).join(
      "",
    );
    assert.deepEqual(
      (await read(`task,config,passed,usd,caps\n${rows}`)).runs.flatMap(({ caps }) => caps),
      [
        "timeout",
      ],
    );
  });

  it("leaves a blocked run out of the runs, and keeps its spend", async () => {
    const { runs, excluded } = await read(
      "task,config,passed,usd,status\nF1,a,1,2,scored\nF1,a,,0.3,Blocked\n",
    );
    assert.deepEqual([runs.length, excluded.map((run) => [run.status, run.usd])], [1, [[
      "blocked",
      0.3,
    ]]]);
  });
});
