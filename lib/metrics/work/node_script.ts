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

/** A use of npm packages that need Node itself. */
export interface NodeScript {
  name: string;
  packages: Record<string, string>;
  /**
   * The body of an async function.
   * It finds `input`, and `load(name)`, which imports one of the packages.
   */
  script: string;
}

const LIMIT_SECONDS = 300;

function program(script: string, tools: string): string {
  return `
const { readFileSync, writeFileSync } = require("node:fs");
const { resolve } = require("node:module").createRequire(${JSON.stringify(`${tools}/`)});
const load = (name) => import(require("node:url").pathToFileURL(resolve(name)));
const input = JSON.parse(readFileSync("input.json", "utf8"));
(async () => {${script}})().then((output) => writeFileSync("output.json", JSON.stringify(output)));
`;
}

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
  writeText(join(folder.path, "script.cjs"), program(tool.script, tools));
  const tmp = makeFolder(join(folder.path, "tmp"));
  const { output } = await capture({
    argv: ["node", "script.cjs"],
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
