// A fixed matrix: all the runs are made, and then tested once or at registered looks.

import type { Registration } from "../../store/registration.ts";
import { byName } from "../../system/collections.ts";
import type { Compared } from "../comparison/comparison.ts";
import { headlineOf } from "../comparison/headline.ts";
import { sentencesOf } from "../comparison/sentences.ts";
import { retitled } from "../comparison/titles.ts";
import type { CostBasis, Dataset } from "../dataset/dataset.ts";
import type { Design } from "../design.ts";
import { runsNeededNotes } from "../forecast/runs_needed.ts";
import { beforeDecisions } from "../sequential/audit.ts";
import { compare } from "./compare.ts";
import { deviationsFrom } from "./deviations.ts";
import { survival } from "./gate.ts";
import type { FixedTerms } from "./terms.ts";

export function fixedDesign(
  dataset: Dataset,
  terms: FixedTerms,
  { basis, registration }: { basis: CostBasis; registration?: Registration | null },
): Design {
  const isLeftToDecide = ({ context: { candidate, baseline } }: Compared): boolean =>
    (dataset.decided ?? []).some((decided) =>
      decided.baseline === baseline && decided.candidates.includes(candidate)
    );
  const compared = compare(terms.entries ? dataset : beforeDecisions(dataset), terms, basis)
    .filter((one) => !isLeftToDecide(one))
    .sort((a, b) => byName(a.context.candidate, b.context.candidate));
  const comparisons = compared.map(({ comparison }) => comparison);
  const runsNeeded = runsNeededNotes(comparisons, dataset.rehearsal);
  return {
    candidates: compared.map((one, index) => ({
      ...one,
      survival: survival(one, terms),
      describe: (titles, framing) => ({
        headline: headlineOf(retitled(one, titles), framing),
        sentences: sentencesOf(retitled(one, titles), runsNeeded[index]),
      }),
    })),
    deviations: registration ? deviationsFrom(registration, { dataset, terms, comparisons }) : [],
    hasUsersRule: terms.entries !== null || terms.rule !== "default",
  };
}
