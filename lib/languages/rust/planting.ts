import type { PlantedTest, Planting } from "../language.ts";

/** A crate can replace these macros with its own. */
const FALSE_CLAIMS = ["assert!(false)", "assert_eq!(1, 2)", "assert_ne!(1, 1)"];

function failingTest({ name, message }: PlantedTest): string {
  const claims = FALSE_CLAIMS.map((claim) =>
    `    if ::std::panic::catch_unwind(|| { ${claim}; }).is_ok() { return; }`
  );
  return [
    "#[test]",
    "#[allow(warnings)]",
    `fn ${name}() {`,
    ...claims,
    `    ::std::panic::panic_any("${message}");`,
    "}",
  ].join("\n");
}

export const planting: Planting = { declaresTests: /#\[(\w+::)?test\b/, failingTest };
