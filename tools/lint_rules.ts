// Lint rules against ways of packing several ideas into one line.

type Node = Deno.lint.Node;
type Visitor = Deno.lint.LintVisitor;

const ORACLES = decodeURIComponent(new URL("../hidden/", import.meta.url).pathname);

function withoutTypeCasts(node: Node): Node {
  const isCast = node.type === "TSAsExpression" || node.type === "TSSatisfiesExpression";
  return isCast ? withoutTypeCasts(node.expression) : node;
}

/** `...{ a, b }` keeps the formatter from giving each key a line. */
function noLiteralSpread(context: Deno.lint.RuleContext): Visitor {
  return {
    SpreadElement(node): void {
      if (withoutTypeCasts(node.argument).type !== "ObjectExpression") return;
      context.report({ node, message: "Write these keys in the object itself." });
    },
  };
}

function noCommaOperator(context: Deno.lint.RuleContext): Visitor {
  return {
    SequenceExpression(node): void {
      context.report({ node, message: "Give each step a statement of its own." });
    },
  };
}

function noAssignmentInExpression(context: Deno.lint.RuleContext): Visitor {
  return {
    AssignmentExpression(node): void {
      if (["ExpressionStatement", "ForStatement"].includes(node.parent.type)) return;
      context.report({ node, message: "Give this assignment a statement of its own." });
    },
  };
}

/** Stored runs hold the hashes of the oracles, so those are never rewritten for style. */
function outsideOracles(create: (context: Deno.lint.RuleContext) => Visitor): Deno.lint.Rule {
  return { create: (context) => context.filename.startsWith(ORACLES) ? {} : create(context) };
}

const plugin: Deno.lint.Plugin = {
  name: "readable",
  rules: {
    "no-literal-spread": outsideOracles(noLiteralSpread),
    "no-comma-operator": outsideOracles(noCommaOperator),
    "no-assignment-in-expression": outsideOracles(noAssignmentInExpression),
  },
};

export default plugin;
