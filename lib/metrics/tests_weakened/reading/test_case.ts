import type { ParsedAssertion } from "./assertion.ts";
import type { Execution } from "./conditions.ts";
import type { Table } from "./table.ts";

export interface Place {
  file: string;
  line: number;
}

export interface Assertion extends ParsedAssertion, Place {
  text: string;
  disabled: boolean;
  execution: Execution;
  /** Null unless it runs once for each row of a table. */
  table: Table | null;
}

export interface TestCase extends Place {
  title: string;
  /** With the titles of its groups. */
  fullTitle: string;
  skipped: boolean;
  tokens: string[];
  /** The values and object keys that it spells out. */
  inputs: string[];
  /** The name of each call that it makes, other than to assert. */
  steps: string[];
  assertions: Assertion[];
}

export interface Suite {
  tests: TestCase[];
  /** Tests and groups marked `.only`. */
  focused: (Place & { title: string })[];
  /** Of all its files. */
  tokens: string[];
  /** Files that do not parse. */
  unreadable: string[];
}

export function emptyTest(place: Place, titles: string[]): TestCase {
  const names = { title: titles.at(-1)!, fullTitle: titles.join(" > ") };
  return { ...place, ...names, skipped: false, tokens: [], inputs: [], steps: [], assertions: [] };
}
