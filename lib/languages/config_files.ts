// The files that steer a check. Scoring keeps a worker's changes to them from the hidden tests.

/** The way to a value in a config file, such as `["scripts", "test"]`. */
export type KeyPath = readonly string[];

/** A config file that both steers a check and says things about the product. */
export interface SharedFile {
  globs: string[];
  /** `text` has one key, `text`, which holds the whole file. */
  format: "json" | "toml" | "yaml" | "ini" | "text";
  /**
   * Whether a key steers the check.
   * `original` is the task's own version of the file, and `command` the check's.
   */
  steers(key: KeyPath, context: { original: unknown; command: string }): boolean;
  /**
   * Whether the hidden tests may find their helpers through a key.
   * The overlay's value fills in for the worker's.
   */
  findsModules?(key: KeyPath): boolean;
  /** Lists of what to check. A worker may add to them, but not take away. */
  growing?: KeyPath[];
}

export interface ConfigFiles {
  /** Globs of the files that do nothing but steer the runner, in any package. */
  runnerFiles: string[];
  sharedFiles: SharedFile[];
}

/** The globs of every file that has a say in how a language's checks run. */
export function configGlobs({ runnerFiles, sharedFiles }: ConfigFiles): string[] {
  return [...sharedFiles.flatMap(({ globs }) => globs), ...runnerFiles];
}

export function valueAt(table: unknown, ...keys: KeyPath): unknown {
  return keys.reduce((value, key) => Object(value)[key], table);
}
