import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { ownPath } from "../lib/bench/embedded.ts";
import { exists } from "../lib/system/files.ts";
import { runTool } from "../lib/system/shell.ts";
import { helpFor } from "../lib/ui/parse_args.ts";
import { COMMANDS } from "../scripts/commands.ts";
import { expectExit, readJson, scratch } from "./support/flowbench.ts";
import { isMet, needing } from "./support/needs.ts";
import { tinyBench, writeFiles } from "./support/tiny_bench.ts";

describe("the command line", () => {
  it("has help for every command", async () => {
    const cwd = scratch();
    const { stdout: overview } = await expectExit(0, ["--help"], { cwd });
    for (const name of Object.keys(COMMANDS)) {
      assert.match(overview, new RegExp(`^  ${name} `, "m"));
      const help = helpFor(name, (await COMMANDS[name].load()).command);
      assert.ok(help.startsWith(`Usage: flowbench ${name}`), help);
    }
    assert.match((await expectExit(0, ["run", "--help"], { cwd })).stdout, /^Usage: flowbench run/);
    assert.match(
      (await expectExit(0, ["--version"], { cwd })).stdout,
      /^flowbench \d+\.\d+\.\d+\n$/,
    );
  });

  it("refuses a mistake with exit 2, the value and the way out, and makes no run", async () => {
    const cwd = tinyBench();
    const mistakes = [
      [["rum"], /unknown command "rum"\. Did you mean "run"\?/],
      [["run"], /an argument is missing\. Usage: flowbench run CONFIG/],
      [["run", "bore"], /unknown config "bore"\. Did you mean "bare"\?/],
      [["run", "bare", "0"], /REP is "0"/],
      [["run", "bare", "--rehears"], /Did you mean "--rehearse"\?/],
      [["run", "bare", "--task", "F9"], /unknown task "F9".*Known: greet/],
      [["run", "bare", "--tag", "../up"], /the tag "\.\.\/up" cannot be used/],
      [["run", "bare", "--max-turns", "1.5"], /--max-turns is "1\.5"\. Give a whole number/],
      [["run", "bare", "--timeout", "soon"], /--timeout is "soon"/],
      [["run", "bare", "--model"], /--model needs a value/],
      [["run", "bare", "--bench", "tasks"], /tasks is not a bench/],
      [["validate", "7"], /unknown step "7"/],
      [["finalize", "tasks"], /has no meta\.json/],
      [["prep", "bare", "tasks"], /tasks is not empty/],
    ];
    for (const [args, message] of mistakes) {
      assert.match((await expectExit(2, args, { cwd })).stderr, message);
    }
    assert.ok(!exists(join(cwd, "runs")));
  });

  it("has a doctor that names what is missing", async () => {
    const cwd = tinyBench();
    const stateOf = ({ checks }, name) => checks.find((check) => check.name === name).state;
    const healthy = (await expectExit(0, ["doctor", "--json"], { cwd })).json();
    assert.deepEqual(["git", "claude login"].map((name) => stateOf(healthy, name)), [
      "ok",
      "warning",
    ]);
    assert.equal(stateOf(healthy, "sandbox"), isMet("sandbox") ? "ok" : "warning");
    const bare = (await expectExit(3, ["doctor", "--json"], { cwd, env: { PATH: scratch() } }))
      .json();
    assert.deepEqual(["git", "node"].map((name) => stateOf(bare, name)), ["missing", "missing"]);
  });
});

/** Shell code that loads the script in $SCRIPT and prints what completes `line`. */
const COMPLETE = {
  bash: (line) =>
    `. "$SCRIPT"; COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _flowbench; printf '%s\\n' "\${COMPREPLY[@]}"`,
  fish: (line) => `source $SCRIPT; complete -C '${line}'`,
  // The real completion system needs a terminal.
  zsh: (line) =>
    `zmodload zsh/zpty; zpty z zsh -f; zpty -w z 'autoload -U compinit; compinit -u -D; . $SCRIPT; flowbench() { print "GOT" "$@" "END"; exit }'
     zpty -w z '${line}\t'; while zpty -r z text; do print -r -- $text; done | tr -d '\\r' | sed -n 's/.*GOT .* \\(.*\\) END.*/\\1/p; s/.*GOT \\([^ ]*\\) END.*/\\1/p'`,
};

describe("completions", () => {
  for (const [shell, complete] of Object.entries(COMPLETE)) {
    it(
      `offer commands, actions and flags in ${shell}`,
      shell === "bash" ? {} : needing(shell),
      async () => {
        const cwd = scratch();
        writeFiles(cwd, { script: (await expectExit(0, ["completions", shell], { cwd })).stdout });
        for (
          const [line, word] of [["flowbench matr", "matrix"], ["flowbench packs ve", "verify"], [
            "flowbench run --rehe",
            "--rehearse",
          ]]
        ) {
          const { stdout, stderr } = await runTool([shell, "-c", complete(line)], {
            cwd,
            env: { SCRIPT: join(cwd, "script"), HOME: cwd },
          });
          assert.equal(stdout.trim().split(/\s/)[0], word, stderr);
        }
      },
    );
  }
});

describe("use-jsr", () => {
  it("maps every @std name to JSR, and nothing else", async () => {
    const path = join(scratch(), "deno.json");
    Deno.copyFileSync(join(ownPath(), "deno.json"), path);
    const before = readJson(path).imports;
    await runTool([Deno.execPath(), "task", "use-jsr", path], { cwd: ownPath() });
    for (const [name, target] of Object.entries(readJson(path).imports)) {
      assert.ok(
        name.startsWith("@std/")
          ? target.startsWith(`jsr:${name.split("/", 2).join("/")}@`)
          : target === before[name],
        name,
      );
    }
  });
});
