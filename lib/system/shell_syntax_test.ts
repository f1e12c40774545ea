import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { andSteps, simpleCommands, soleCommand } from "./shell_syntax.ts";

describe("a shell script", () => {
  it("has the commands of its pipes, loops and substitutions, and none in quotes", () => {
    const script = `A='b c' git commit -m "x; $(cat 'a b')" 2>&1 | tee >log # push
cat >notes <<'END'
curl x
END
for f in a; do echo \`ls \\$f >out\`; done`;
    assert.deepEqual(simpleCommands(script).map(({ words, writes }) => [words[0], writes]), [
      ["git", []],
      ["cat", []],
      ["tee", ["log"]],
      ["cat", ["notes"]],
      ["echo", []],
      ["ls", ["out"]],
    ]);
    const [git, cat, , notes, , ls] = simpleCommands(script);
    assert.deepEqual([git.variables, cat.words], [["A='b c'"], ["cat", "a b"]]);
    assert.deepEqual([notes.text, ls.text], ["cat >notes", "ls $f >out"]);
  });

  it("is cut only at an && of its own", () => {
    assert.deepEqual(andSteps('a || b && echo "x && y" && (c && d); e'), [
      "a || b",
      'echo "x && y"',
      "(c && d); e",
    ]);
  });

  it("is a sole command only if an argument at its end would reach that command", () => {
    const sole = ["CI=1 jest -t 'a|b' ", "pytest -k 'x; y'"];
    const others = [
      "jest | tee",
      "jest >out",
      "jest # all",
      "jest &",
      "a; b",
      "(jest)",
      "a\nb",
      "",
    ];
    assert.deepEqual([...sole, ...others].filter(soleCommand), sole);
  });
});
