import { z } from "zod";
import { variables } from "./fields.ts";

export const serviceSchema = z.strictObject({
  command: z.string().min(1).describe("A shell line that runs it; $DATA is a folder of its own"),
  ready: z.string().min(1).describe("A shell line that succeeds once it can be used"),
  env: variables.default({}).describe("Variables for all services, the worker and the checks"),
  timeoutSeconds: z.number().positive().default(60).describe("How long it may take to be ready"),
});

export const servicesSchema = z.record(
  z.string().regex(/^[A-Za-z][\w-]*$/, "a name of letters, digits, - and _"),
  serviceSchema,
).describe("Servers that start inside the sandbox, for the worker and for each check");

/** As a task file has them. */
export type ServicesFile = z.input<typeof servicesSchema>;
