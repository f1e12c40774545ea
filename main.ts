import { COMMANDS, overview } from "./scripts/commands.ts";
import { asFault, EXIT, UsageError } from "./lib/system/errors.ts";
import { takeStdoutFault, writeStdout } from "./lib/system/stdout.ts";
import { VERSION } from "./lib/system/version.ts";

async function dispatch([name = "--help", ...argv]: readonly string[]): Promise<number> {
  if (["--version", "-V", "version"].includes(name)) return show(`flowbench ${VERSION}`);
  if (["--help", "-h", "help"].includes(name)) {
    return argv[0] ? await dispatch([argv[0], "--help"]) : show(overview());
  }
  if (!Object.hasOwn(COMMANDS, name)) {
    const { unknownName } = await import("./lib/system/suggest.ts");
    throw new UsageError(unknownName("command", name, Object.keys(COMMANDS)));
  }
  const [{ command }, { helpFor, parseCommandLine }, { holdProxy }] = await Promise.all([
    COMMANDS[name].load(),
    import("./lib/ui/parse_args.ts"),
    import("./lib/sandbox/proxy/shared.ts"),
  ]);
  if (argv.includes("--help") || argv.includes("-h")) return show(helpFor(name, command));
  await using _oneProxyForAllLanes = holdProxy();
  return await command.run(parseCommandLine(argv, { name, command }));
}

function show(text: string): number {
  writeStdout(text);
  return EXIT.done;
}

/** Runs a command line, and resolves to its exit code. */
export async function main(argv: readonly string[]): Promise<number> {
  try {
    const code = await dispatch(argv);
    const lost = takeStdoutFault();
    if (lost && code === EXIT.done) throw lost;
    return code;
  } catch (thrown) {
    const { announce } = await import("./lib/system/progress.ts");
    const { wasInterrupted } = await import("./lib/system/interrupt.ts");
    takeStdoutFault();
    const error = asFault(thrown);
    announce(`flowbench: ${wasInterrupted() ? "interrupted" : error.message}`);
    return wasInterrupted() ? EXIT.interrupted : error.exitCode;
  }
}

if (import.meta.main) Deno.exit(await main(Deno.args));
