// Lint rules against ways of packing several ideas into one line.

type Node = Deno.lint.Node;
type Visitor = Deno.lint.LintVisitor;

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

const plugin: Deno.lint.Plugin = {
  name: "readable",
  rules: {
    "no-literal-spread": { create: noLiteralSpread },
    "no-comma-operator": { create: noCommaOperator },
    "no-assignment-in-expression": { create: noAssignmentInExpression },
  },
};

export default plugin;
