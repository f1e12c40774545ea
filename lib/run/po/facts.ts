import { z } from "zod";
import type { PoRecord } from "../../store/ledger.ts";
import { matchName } from "../../system/suggest.ts";

const factSchema = z.object({ id: z.string(), asked: z.boolean() });

/**
 * The facts that the PO says it gave away.
 * An entry that cannot be used is an error, and costs no other.
 */
export function readFacts(
  entries: readonly unknown[],
  known: readonly string[],
): Pick<PoRecord, "facts" | "errors"> {
  const read = entries.map((entry) => {
    const fact = factSchema.safeParse(entry).data;
    const id = fact && matchName(fact.id.replace(/^\s*\[|\]\s*$/g, ""), known);
    return fact && id ? { id, asked: fact.asked } : null;
  });
  const unusable = read.filter((fact) => fact === null).length;
  return {
    facts: read.filter((fact) => fact !== null),
    errors: unusable > 0
      ? [`${unusable} of its ${entries.length} facts had no known id, or no "asked"`]
      : [],
  };
}
