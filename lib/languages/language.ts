import type { SetupSpec } from "../bench/task_schema.ts";
import type { Tree } from "../system/git_tree.ts";

/** The way to a value in a config file, such as `["scripts", "test"]`. */
export type KeyPath = readonly string[];

/** A config file that both steers a check and says things about the product. */
export interface SharedFile {
  globs: string[];
  format: "json" | "toml" | "yaml" | "ini";
  /** Whether a key steers the check. `original` is the task's own version of the file, and `command` the check's. */
  steers(key: KeyPath, context: { original: unknown; command: string }): boolean;
  /** Whether the hidden tests may find their helpers through a key. The overlay's value fills in for the worker's. */
  findsModules?(key: KeyPath): boolean;
  /** Lists of what to check. A worker may add to them, but not take away. */
  growing?: KeyPath[];
}

/** A project before a worker's change, and after it. */
export interface Trees {
  base: Tree;
  result: Tree;
}

/** What scoring needs to know of a language. */
export interface Language {
  /** A task that protects this file is in this language. */
  manifest: string;
  /** Matches the path of a file of code. */
  code: RegExp;
  /** Matches the text of a file that holds tests. */
  declaresTests: RegExp;
  /** File names, less the extension, that are imported by the name of their folder. */
  folderModules: string[];
  /** Files that do nothing but steer the runner, in any package. */
  runnerFiles: string[];
  sharedFiles: SharedFile[];
  /** The files that say what is to be installed. */
  installFiles: string[];
  /** The set-up that also installs what a worker added; undefined if the task's own will do. */
  setupAfter(setup: SetupSpec | undefined, trees: Trees): Promise<SetupSpec | undefined>;
}

export function valueAt(table: unknown, ...keys: KeyPath): unknown {
  return keys.reduce((value, key) => Object(value)[key], table);
}
