import type { Node } from "@babel/types";
import type { Files } from "../../work/work.ts";
import { readAssertion } from "./assertion.ts";
import { derivedIn, type Execution, executionOf } from "./conditions.ts";
import { disabledChildren } from "./disabling.ts";
import { resolvedChain } from "./parts.ts";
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
import { namesTestFunction, readTestCall, type TestCall } from "./test_call.ts";
import { emptyTest, type Suite, type TestCase } from "./test_case.ts";
import {
  declarationsIn,
  lookUp,
  lookUpMember,
  readModule,
  type TestModule,
} from "./test_module.ts";

const LONGEST_ALIAS_CHAIN = 4;

/**
 * `["describe", "skip"]` for `describe.skip`, and `["test"]` for `test.extend(…)`.
 * Null if the node is no test function.
 */
function testFunctionIn(
  node: Node,
  around: { module: TestModule; all: TestModule[]; depth: number },
): string[] | null {
  if (node.type === "ConditionalExpression") {
    // Of `ci ? it : it.skip`, the branch with more modifiers counts.
    const branches = [node.consequent, node.alternate]
      .map((branch) => testFunctionIn(branch, around) ?? []);
    const [longest] = branches.sort((a, b) => b.length - a.length);
    return longest.length > 0 ? longest : null;
  }
  const { module, all, depth } = around;
  const [first, ...rest] = chainOf(node);
  const declared = depth < LONGEST_ALIAS_CHAIN ? lookUp(first.name, module, all) : null;
  const root = declared &&
    testFunctionIn(declared.node, { module: declared.module, all, depth: depth + 1 });
  const links = root
    ? [...root.map((name) => ({ name, args: null })), ...rest]
    : resolvedChain(node, module.imports);
  const isCalled = first.args !== null ||
    links.some(({ name, args }) => args && !/^(extend|skipIf|runIf)$/.test(name));
  const names = links.map(({ name }) => name).filter((name) => name !== "extend");
  return !isCalled && namesTestFunction(names) ? names : null;
}

/** Adds to each module the names under which it uses `test` and `describe`. */
function withAliases(all: TestModule[]): TestModule[] {
  return all.map((module) => {
    const aliases = [...module.origins.keys(), ...module.declared.keys()].flatMap(
      (name): [string, string[]][] => {
        const declared = lookUp(name, module, all);
        const meaning = declared &&
          testFunctionIn(declared.node, { module: declared.module, all, depth: 0 });
        return meaning ? [[name, meaning]] : [];
      },
    );
    if (aliases.length === 0) return module;
    const imports = new Map([...module.imports, ...aliases]);
    return { ...module, imports, declared: new Map(declarationsIn(module.program, imports)) };
  });
}

interface Scope {
  suite: Suite;
  modules: readonly TestModule[];
  module: TestModule;
  titles: string[];
  /** Null in a helper that is only being declared. */
  test: TestCase | null;
  /** The test counts its assertions, so it fails if a condition keeps one from running. */
  countsAssertions: boolean;
  disabled: boolean;
  execution: Execution;
  table: Table | null;
  bindings: Bindings;
  /** The names that hold a helper's arguments or a table's row. */
  given: string[];
  /** The helpers being followed, and the line of the test that called the first. */
  callers: Node[];
  callLine?: number;
}

const DEEPEST_HELPER = 4;

/** A name stands for the function or constant that the module declares under it. */
function resolved(node: Node, { module }: Scope): Node {
  return node.type === "Identifier" ? module.declared.get(node.name) ?? node : node;
}

function visitTest(call: TestCall, node: Node, scope: Scope): void {
  const place = { file: scope.module.path, line: lineOf(node) };
  const body = call.body && resolved(call.body, scope);
  const repeats = call.table.length > 0;
  const inner = {
    ...scope,
    titles: [...scope.titles, call.title],
    disabled: scope.disabled || call.skipped,
    table: repeats ? readTable(call.table, scope) : scope.table,
  };
  if (call.only) scope.suite.focused.push({ ...place, title: call.title });
  if (call.kind === "test") {
    const tokens = [...body ? tokensOf(body) : [], ...inner.table?.tokens ?? []];
    const inputs = body ? inputsOf(body) : [];
    inner.test = { ...emptyTest(place, inner.titles), skipped: inner.disabled, tokens, inputs };
    inner.countsAssertions = tokens.includes("assertions") || tokens.includes("hasAssertions");
    scope.suite.tests.push(inner.test);
  }
  if (!body) return;
  if (repeats) inner.given = [...scope.given, ...parametersOf(body)];
  if (body.type !== "CallExpression") return visitChildren(body, inner);
  visitHelper(body, inner);
  for (const argument of body.arguments) visitChildren(resolved(argument, scope), inner);
}

/** Follows a call to a helper as if its body stood there. False if it calls no known helper. */
function visitHelper(call: Node, scope: Scope): boolean {
  const links = chainOf(call);
  const names = links.map(({ name }) => name);
  const { args } = links.at(-1)!;
  const isPlainCall = links.length === 1 || (links.length === 2 && !links[0].args);
  if (!args || !isPlainCall) return false;
  const helper = links.length === 1
    ? lookUp(names[0], scope.module, scope.modules)
    : lookUpMember(names, scope);
  if (!helper || !isFunction(helper.node)) return false;
  if (scope.callers.includes(helper.node) || scope.callers.length >= DEEPEST_HELPER) return true;
  const bindings = new Map<string, string[]>();
  for (const [index, param] of helper.node.params.entries()) {
    if (param.type === "ObjectPattern" || !args[index]) continue;
    bindings.set(tokensOf(param)[0], tokensOf(args[index], scope.bindings));
  }
  visit(helper.node.body, {
    ...scope,
    callers: [...scope.callers, helper.node],
    callLine: scope.callLine ?? lineOf(call),
    module: helper.module,
    bindings,
    given: parametersOf(helper.node),
  });
  return true;
}

/** False if the node asserts nothing. */
function noteAssertion(
  node: Node,
  { test, module, bindings, disabled, execution, table, callLine }: Scope,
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
    execution,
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
  const turnedOff = disabledChildren(parent);
  const given = [...scope.given, ...derivedIn(parent, scope.given)];
  const known = { execution: scope.execution, given, asserted: scope.test?.assertions ?? [] };
  for (const child of childrenOf(parent)) {
    visit(child, {
      ...scope,
      given,
      execution: scope.countsAssertions ? scope.execution : executionOf({ child, parent }, known),
      disabled: scope.disabled || turnedOff.includes(child),
    });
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
  const canBeHelper = isFunction(node) || node.type === "ObjectExpression";
  const isHelper = canBeHelper && [...scope.module.declared.values()].includes(node);
  // A helper's assertions belong to the tests that call it.
  visitChildren(node, isHelper ? { ...scope, test: null, countsAssertions: false } : scope);
}

/** Adds the module's tests to the suite. `test` gets the assertions that are outside any test. */
function visitModule(start: Pick<Scope, "suite" | "modules" | "module" | "test">): void {
  visit(start.module.program, {
    ...start,
    titles: [],
    countsAssertions: false,
    disabled: false,
    execution: "always",
    table: null,
    bindings: new Map(),
    given: [],
    callers: [],
  });
}

/** The tests of these files with their assertions. */
export async function readSuite(files: Files): Promise<Suite> {
  const read = await Promise.all([...files].map(([path, text]) => readModule(path, text)));
  const modules = withAliases(read.filter((module) => module !== null));
  const tokens = modules.flatMap(({ program }) => tokensOf(program));
  const suite: Suite = {
    tests: [],
    focused: [],
    tokens,
    unreadable: [...files.keys()].filter((_, i) => read[i] === null),
  };
  for (const module of modules) {
    const test = emptyTest({ file: module.path, line: 1 }, ["(outside any test)"]);
    visitModule({ suite, modules, module, test });
    if (test.assertions.length > 0) suite.tests.push(test);
  }
  return suite;
}
