const HERE_DOCUMENT = /<<-?\s*(["']?)(\w+)\1([^\n]*)\n[^]*?\n\s*\2(?=\n|$)/g;
const QUOTED = /"(?:[^"\\]|\\.)*"|'[^']*'/g;
/** Some CLIs report a command inside the shell that ran it. */
const IN_A_SHELL = /^\S*\b(?:ba|z)?sh -l?c (["'])([^]*)\1$/;

/** What may stand before a program's name. */
const WRAPPER = [
  String.raw`\w+=\S*`,
  String.raw`if|elif|else|while|until|do|then|!|\{`,
  String.raw`time|exec|nohup|env(?: -u \S+| -i)*|cross-env`,
  String.raw`timeout(?: (?:-[ks]|--kill-after|--signal) \S+| -\S+)* \S+`,
  String.raw`npx(?: -\S+)*|bunx|(?:npm|pnpm|yarn|bundle) exec(?: --)?`,
  String.raw`(?:uv|poetry) run|python[\d.]* -m`,
].join("|");
const WRAPPERS = new RegExp(String.raw`^(?:(?:${WRAPPER}) )*(?:\S*/)?`);

/** Only options in `valued` take the next word, so `npm -s install test` runs no tests. */
const options = (valued: string): string =>
  String.raw`(?:(?:${valued}) \S+ |(?!(?:${valued}) )-\S+ )*`;
const TOOL_OPTIONS = options("--(?:prefix|dir|cwd|filter|workspace|loglevel|config)|-[CFf]");
const NODE_OPTIONS = options(
  "-r|-C|--(?:import|require|(?:experimental-)?loader|conditions|env-file|disable-warning|" +
    "test-(?:reporter(?:-destination)?|(?:name|skip)-pattern|concurrency|timeout|shard))",
);
const TEST_FILE = String.raw`(?:\S*[-._](?:test|spec)|(?:\S*/)?test)\.[cm]?[jt]sx?`;
const TOOLS = "npm|pnpm|yarn|bun|deno|go|cargo|dotnet|make|mix|mvn|gradlew?";
const RUN_SCRIPT = `(?:run|run-script|task) ${TOOL_OPTIONS}`;
const TEST_SCRIPT = String.raw`test(?::\S*)?`;
const NODE_TESTS = `--test|--run[ =]${TEST_SCRIPT}|${TEST_FILE}`;
const RUNNERS = [
  String.raw`(?:${TOOLS}) ${TOOL_OPTIONS}(?:-w \S+ )?(?:${RUN_SCRIPT})?${TEST_SCRIPT}`,
  `p?npm ${TOOL_OPTIONS}(?:t|tst|it|install-test)`,
  "(?:(?:pnpm|yarn) )?(?:vitest|jest|mocha|pytest|unittest|rspec|phpunit)",
  `(?:node|tsx) (?!(?:-c|--check) )${NODE_OPTIONS}(?:${NODE_TESTS})`,
].map((source) => new RegExp(`^${source}(?: |$)`));

/** Quoted text is no command, unless it is one plain word. */
function unquote(quoted: string): string {
  return /^.[\w./:-]+.$/.test(quoted) ? quoted.slice(1, -1) : "…";
}

/** Each command of a shell line, starting at its program's name. */
export function commandsIn(line: string): string[] {
  const script = IN_A_SHELL.exec(line)?.[2] ?? line;
  return script
    .replace(HERE_DOCUMENT, "$3")
    .replaceAll("\\\n", " ")
    .replace(QUOTED, unquote)
    .split(/[;&|()\n]/)
    .map((command) => command.trim().replace(/\s+/g, " ").replace(WRAPPERS, ""));
}

/** Whether a shell line runs tests: by the task's own command, or by a well-known runner. */
export function runsTests(line: string, taskCommand: string | undefined): boolean {
  const own = commandsIn(taskCommand ?? "").at(-1);
  const isOwn = (command: string): boolean => !!own && `${command} `.startsWith(`${own} `);
  return commandsIn(line).some((command) =>
    !/ --(version|help)\b/.test(command) &&
    (isOwn(command) || RUNNERS.some((runner) => runner.test(command)))
  );
}
