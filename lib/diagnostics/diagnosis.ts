/** `missing` stops every run; a `warning` stops some, or weakens them. */
export interface Diagnosis {
  name: string;
  state: "ok" | "warning" | "missing";
  detail: string;
}
