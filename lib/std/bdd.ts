// Stands in for jsr:@std/testing/bdd, which not every build machine can reach.
// See `deno task use-jsr`.
import * as nodeTest from "node:test";

type Body = () => void | Promise<void>;
type Definition = [body: Body] | [options: { ignore?: boolean }, body: Body];

/** Node.js calls `skip` what the real package calls `ignore`. */
function forNode(definition: Definition): [{ skip?: boolean }, Body] {
  if (definition.length === 1) return [{}, definition[0]];
  const [{ ignore }, body] = definition;
  return [{ skip: ignore }, body];
}

export function describe(name: string, ...definition: Definition): void {
  nodeTest.describe(name, ...forNode(definition));
}

export function it(name: string, ...definition: Definition): void {
  nodeTest.it(name, ...forNode(definition));
}

export { after, before } from "node:test";
