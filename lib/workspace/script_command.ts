/** Runs the script $0 with bash if there is one, and with the flags of its #! line, such as -e. */
const START_SCRIPT = [
  'read -r line < "$0"',
  "case $line in '#!'*'sh -'*) flags=-${line#*sh -} ;; *) flags= ;; esac",
  'if command -v bash >/dev/null; then exec bash $flags "$0"; else exec sh $flags "$0"; fi',
].join("; ");

/** The command that runs a task's verifier or solution script. */
export function scriptCommand(script: string): string[] {
  return ["/bin/sh", "-c", START_SCRIPT, script];
}
