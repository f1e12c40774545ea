/** Path to text. */
export type Files = ReadonlyMap<string, string>;

/** The test code on both sides of a change. */
export interface TestChange {
  before: Files;
  after: Files;
  /** The later text of whatever can tell a runner where the tests are. */
  runnerConfig?: string;
}

/** A file that differs between two states of the work. If it is missing, its text is empty. */
export interface ChangedFile {
  path: string;
  before: string;
  after: string;
}

/** Tells whether a line of the later text, counted from 1, is new. A moved line is not. */
export function newLineTest(file: ChangedFile): (line: number) => boolean {
  const old = new Set(file.before.split("\n").map((text) => text.trim()));
  const lines = file.after.split("\n");
  return (line) => !old.has(lines[line - 1]?.trim() ?? "");
}
