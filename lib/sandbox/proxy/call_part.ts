// What a call says, for a CLI that tells too little of its own work.

import type { MeteredCall } from "./metered_call.ts";

export interface CallRequest {
  type: "meter.request";
  id: number;
  asked: string | null;
  /** Hashes of its system prompt and of its first message, which tell conversations apart. */
  system: string;
  opening: string;
  /** The names of the tools that the model may use. */
  offered: string[];
  /** Those that have come since the model's last message. */
  results: ToolResult[];
}

export interface ToolResult {
  /** Gemini's older models give their calls no id. */
  id?: string;
  name?: string;
  text: string;
  isError: boolean;
}

export interface ToolRequest {
  id?: string;
  name: string;
  input: unknown;
}

export interface CallReply {
  type: "meter.reply";
  call: MeteredCall;
  text: string;
  tools: ToolRequest[];
  /** The provider's answer, if that is an error. */
  error?: { headers: Record<string, string>; body: string };
}

/** Each call has one of each, in this order. */
export type CallPart = CallRequest | CallReply;
