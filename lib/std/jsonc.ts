// Stands in for jsr:@std/jsonc, which not every build machine can reach. See `deno task use-jsr`.
import { parse as parseLeniently, type ParseError, printParseErrorCode } from "jsonc-parser";

export function parse(text: string): unknown {
  const errors: ParseError[] = [];
  const value = parseLeniently(text, errors, { allowTrailingComma: true });
  if (errors.length === 0) return value;
  throw new SyntaxError(
    `Cannot parse JSONC: ${printParseErrorCode(errors[0].error)} at position ${errors[0].offset}`,
  );
}
