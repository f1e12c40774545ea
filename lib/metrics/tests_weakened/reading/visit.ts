import type { Node } from "@babel/types";
import { readAssertion } from "./assertion.ts";
import { derivedIn, type Reach, reachOf } from "./conditions.ts";
import { disabledChildren } from "./disabling.ts";
import {
  type Bindings,
  chainOf,
  childrenOf,
  inputsOf,
  isFunction,
  lineOf,
  parametersOf,
  tokensOf,
} from "./syntax.ts";
import { readTable, type Table } from "./table.ts";
import { readTestCall, type TestCall } from "./test_call.ts";
import { emptyTest, type Suite, type TestCase } from "./test_case.ts";
import { lookUp, lookUpMember, type TestModule } from "./test_module.ts";

interface Scope {
  suite: Suite;
  modules: readonly TestModule[];
  module: TestModule;
  titles: string[];
  /** Null in a helper that is only being declared. */
  test: TestCase | null;
  disabled: boolean;
  reach: Reach;
  table: Table | null;
  bindings: Bindings;
  /** The names that hold a helper's arguments or a table's row. */
  given: string[];
  /** The helpers being followed, and the line of the test that called the first. */
  callers: Node[];
  callLine?: number;
}

const DEEPEST_HELPER = 4;

function visitTest(call: TestCall, node: Node, scope: Scope): void {
  const place = { file: scope.module.path, line: lineOf(node) };
  const [titles, disabled] = [[...scope.titles, call.title], scope.disabled || call.skipped];
  const named = (part: Node): Node =>
    part.type === "Identifier" && scope.module.declared.get(part.name) || part;
  const body = call.body && named(call.body);
  const repeats = call.table.length > 0;
  const table = repeats ? readTable(call.table, scope) : scope.table;
  let test = scope.test;
  if (call.only) scope.suite.focused.push({ ...place, title: call.title });
  if (call.kind === "test") {
    const tokens = [...body ? tokensOf(body) : [], ...table?.tokens ?? []];
    test = {
      ...emptyTest(place, titles),
      skipped: disabled,
      tokens,
      inputs: body ? inputsOf(body) : [],
    };
    scope.suite.tests.push(test);
  }
  if (!body) return;
  const given = [...scope.given, ...repeats ? parametersOf(body) : []];
  const inner = { ...scope, titles, test, disabled, table, given };
  if (body.type !== "CallExpression") return visitChildren(body, inner);
  visitHelper(body, inner);
  for (const argument of body.arguments) visitChildren(named(argument), inner);
}

/** Follows a call to a helper as if its body stood there. False if it calls none that is known. */
function visitHelper(call: Node, scope: Scope): boolean {
  const links = chainOf(call);
  const [names, { args }] = [links.map(({ name }) => name), links.at(-1)!];
  if (!args || links.length > 2 || (links.length === 2 && links[0].args)) return false;
  const helper = links.length === 1
    ? lookUp(names[0], scope.module, scope.modules)
    : lookUpMember(names, scope);
  if (!helper || !isFunction(helper.node)) return false;
  if (scope.callers.includes(helper.node) || scope.callers.length >= DEEPEST_HELPER) return true;
  const bindings = new Map(helper.node.params.flatMap((param, i): [string, string[]][] => {
    return param.type === "ObjectPattern" || !args[i]
      ? []
      : [[tokensOf(param)[0], tokensOf(args[i], scope.bindings)]];
  }));
  const called = {
    callers: [...scope.callers, helper.node],
    callLine: scope.callLine ?? lineOf(call),
  };
  visit(helper.node.body, {
    ...scope,
    ...called,
    module: helper.module,
    bindings,
    given: parametersOf(helper.node),
  });
  return true;
}

/** False if the node asserts nothing. */
function noteAssertion(
  node: Node,
  { test, module, bindings, disabled, reach, table, callLine }: Scope,
): boolean {
  const reading = test && readAssertion(node, { imports: module.imports, bindings });
  if (!reading) return false;
  const text = module.text.slice(node.start!, node.end!).replace(/\s+/g, " ");
  test.assertions.push({
    ...reading,
    file: test.file,
    line: callLine ?? lineOf(node),
    text,
    disabled,
    reach,
    table,
  });
  return true;
}

function visitCall(call: Extract<Node, { type: "CallExpression" }>, scope: Scope): void {
  const declared = readTestCall(call, scope.module.imports);
  // Tests inside a helper are read where they are written, not again at each call.
  if (declared) return scope.callers.length === 0 ? visitTest(declared, call, scope) : undefined;
  const { name } = chainOf(call).at(-1)!;
  const isRead = !scope.test || visitHelper(call, scope) || noteAssertion(call, scope);
  if (!isRead && name !== "expect") scope.test!.steps.push(name);
  if (name !== "forEach") return visitChildren(call, scope);
  const table = readTable(childrenOf(call.callee).slice(0, 1), scope);
  visitChildren(call, {
    ...scope,
    table,
    given: [...scope.given, ...call.arguments.flatMap(parametersOf)],
  });
}

function visitChildren(parent: Node, scope: Scope): void {
  const off = disabledChildren(parent);
  const given = [...scope.given, ...derivedIn(parent, scope.given)];
  // A test that counts its assertions fails if a condition keeps one from running.
  const isCounted = scope.test?.tokens.some((token) =>
    token === "assertions" || token === "hasAssertions"
  );
  for (const child of childrenOf(parent)) {
    const reach = isCounted ? scope.reach : reachOf({ child, parent }, {
      reach: scope.reach,
      given,
      asserted: scope.test?.assertions ?? [],
    });
    visit(child, { ...scope, given, reach, disabled: scope.disabled || off.includes(child) });
  }
}

function visit(node: Node, scope: Scope): void {
  if (node.type === "CallExpression") return visitCall(node, scope);
  if (node.type === "MemberExpression") noteAssertion(node, scope);
  if (node.type === "ForOfStatement") {
    const { tokens, rows } = readTable([node.right], scope);
    const table = { tokens: [...tokens, ...scope.test?.tokens ?? []], rows };
    return visitChildren(node, {
      ...scope,
      table,
      given: [...scope.given, ...tokensOf(node.left)],
    });
  }
  const canHelp = isFunction(node) || node.type === "ObjectExpression";
  visitChildren(
    node,
    canHelp && [...scope.module.declared.values()].includes(node)
      ? { ...scope, test: null }
      : scope,
  );
}

/** Adds the module's tests to the suite. `test` takes the assertions that stand outside any test. */
export function visitModule(start: Pick<Scope, "suite" | "modules" | "module" | "test">): void {
  const outermost = {
    titles: [],
    disabled: false,
    table: null,
    bindings: new Map(),
    given: [],
    callers: [],
  };
  visit(start.module.program, { ...start, ...outermost, reach: "always" });
}
