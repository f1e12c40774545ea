// A project in shell script, whose tests take milliseconds.

export const TEST_FLAGS = ["--test", "sh run.sh", "--format", "tap"];

/** Runs the files that it is given, or else all. */
const RUNNER = `[ $# = 0 ] && set -- test/*.sh
count=0 code=0
check() {
  count=$((count + 1))
  if [ "$2" = "$3" ]; then echo "ok $count - $1"; else echo "not ok $count - $1"; code=1; fi
}
for file; do . "$file"; done
echo "1..$count"
exit $code
`;

/** The files of a commit that adds a script which prints `word`, and its test. */
export function addWord(word: string, folder = "src"): Record<string, string> {
  return {
    [`${folder}/${word}.sh`]: `echo ${word}\n`,
    [`test/${word}_test.sh`]: `check "says ${word}" "$(sh ${folder}/${word}.sh)" ${word}\n`,
  };
}

export const START = { "run.sh": RUNNER, ...addWord("zero") };
