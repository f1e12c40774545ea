import { z } from "zod";

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "i"));
  } catch {
    return false;
  }
}

const regex = z.string().refine(compiles, "a regular expression; in JSON, write each \\ twice");
const glob = z.string().min(1);

/** Each is also the name of a step that matches all of its kind. */
export const STEP_KINDS = [
  "skill",
  "subagent",
  "edit",
  "code",
  "shell",
  "tests",
  "message",
  "any",
] as const;

export const stepPatternSchema = z.strictObject({
  kind: z.enum(STEP_KINDS).describe(`One of ${STEP_KINDS.join(", ")}`),
  name: glob.optional().describe("A glob for the skill, the subagent's role or the edited path"),
  text: regex.optional().describe(
    "A regular expression for the command line, the subagent's prompt, the path or the message",
  ),
  stage: glob.optional().describe("A glob for the flow's stage, such as /implement"),
  by: z.enum(["main", "subagent"]).optional().describe("`main` or `subagent`"),
  resumed: z.boolean().optional().describe("A subagent that continues an earlier one"),
  ok: z.boolean().optional().describe("Whether a command succeeded"),
});

const step = z.string().optional();

/** The keys of each form of check: those that it needs, then those that it may have. */
const FORMS: [needed: string[], optional: string[]][] = [
  [["some"], ["after", "atLeast", "atMost"]],
  [["never"], []],
  [["each", "precededBy"], ["since"]],
  [["each", "followedBy"], ["before"]],
  [["each", "is"], []],
  [["file"], []],
];

const checkKeys = {
  when: step.describe("The check applies only if this step happened"),
  some: step,
  after: step,
  atLeast: z.int().min(1).optional(),
  atMost: z.int().min(1).optional(),
  never: step,
  each: step,
  precededBy: step,
  since: step,
  followedBy: step,
  before: step,
  is: step,
  file: glob.optional().describe("A glob for a file that the worker must have made or changed"),
};

function fitsAForm(check: object): boolean {
  return FORMS.some(([needed, optional]) => {
    const allowed = ["when", ...needed, ...optional];
    const keys = Object.keys(check);
    return needed.every((key) => key in check) && keys.every((key) => allowed.includes(key));
  });
}

const formTexts = FORMS.map(([needed, optional]) =>
  [...needed, ...optional.map((key) => `[${key}]`)].join(" ")
);

export const checkSchema = z.strictObject(checkKeys)
  .refine(fitsAForm, `the keys of one form: ${formTexts.join("; ")}`);

export const conformanceRulesSchema = z.strictObject({
  $schema: z.string().optional(),
  steps: z.record(z.string(), stepPatternSchema).default({}).describe(
    "Names for the steps that the rules speak of",
  ),
  rules: z.record(z.string().min(1), z.array(checkSchema).min(1)).describe(
    "A promise, to the checks that test it",
  ),
}).superRefine(({ steps, rules }, context) => {
  const known = [...Object.keys(steps), ...STEP_KINDS];
  for (const [rule, checks] of Object.entries(rules)) {
    checks.forEach(({ file: _file, atLeast: _least, atMost: _most, ...named }, index) => {
      for (const [key, input] of Object.entries(named)) {
        if (/^\/./.test(input) || known.includes(input)) continue;
        const message = `a /skill, or one of these steps: ${known.join(", ")}`;
        context.addIssue({ code: "custom", path: ["rules", rule, index, key], input, message });
      }
    });
  }
});

export type StepPattern = z.infer<typeof stepPatternSchema>;
export type Check = z.infer<typeof checkSchema>;
export type ConformanceRules = z.infer<typeof conformanceRulesSchema>;
