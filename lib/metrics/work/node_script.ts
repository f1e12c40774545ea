import { join } from "@std/path";
import { capture } from "../../sandbox/capture.ts";
import { basicEnvironment } from "../../sandbox/environment.ts";
import { none } from "../../sandbox/none.ts";
import { probeSandbox } from "../../sandbox/probe.ts";
import { BlockedError } from "../../system/errors.ts";
import { makeFolder, readTextIfAny, writeText } from "../../system/files.ts";
import { npmTool } from "../../system/npm_tool.ts";
import { tempFolder } from "../../system/places.ts";
import { lastLines } from "../../system/shell.ts";
import MAIN from "./node_script.cjs" with { type: "text" };

/** A use of npm packages that need Node itself. */
export interface NodeScript {
  name: string;
  packages: Record<string, string>;
  /** CommonJS that exports `async (input, load)`. `load(name)` imports one of the packages. */
  script: string;
}

const LIMIT_SECONDS = 300;

/**
 * Runs it in an empty folder, where no file of the worker's can configure it, and gives what it
 * returns.
 */
export async function runNodeScript<T>(
  tool: NodeScript,
  options: { input: unknown; sandboxed: boolean },
): Promise<T> {
  const tools = await npmTool(tool.packages);
  using folder = tempFolder();
  writeText(join(folder.path, "input.json"), JSON.stringify(options.input));
  writeText(join(folder.path, "script.cjs"), tool.script);
  writeText(join(folder.path, "main.cjs"), MAIN);
  const tmp = makeFolder(join(folder.path, "tmp"));
  const { output } = await capture({
    argv: ["node", "main.cjs", tools],
    cwd: folder.path,
    env: basicEnvironment({ home: tmp, tmp }),
    sandbox: options.sandboxed ? (await probeSandbox()).sandbox : none,
    access: { write: [folder.path], read: [tools], hide: [], network: false },
  }, { seconds: LIMIT_SECONDS });
  const result = readTextIfAny(join(folder.path, "output.json"));
  if (result === null) {
    throw new BlockedError(
      `${tool.name} did not finish. It needs Node 20 or later.\n${lastLines(output)}`,
    );
  }
  return JSON.parse(result);
}
