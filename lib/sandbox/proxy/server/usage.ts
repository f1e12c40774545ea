// What a reply says that it cost, in the dialects of Anthropic, OpenAI and Gemini. A dialect is
// known by the shape of its messages, since gateways serve them under any path.
import { countOf, type Extras, type Tokens, tokens } from "../../../system/tokens.ts";
import type { Json } from "./decoding.ts";

function ofAnthropic(usage: Json): Tokens {
  const oneHour = countOf(usage.cache_creation?.ephemeral_1h_input_tokens);
  return {
    input: countOf(usage.input_tokens),
    output: countOf(usage.output_tokens),
    cache_read: countOf(usage.cache_read_input_tokens),
    cache_write: countOf(countOf(usage.cache_creation_input_tokens) - oneHour),
    cache_write_1h: oneHour,
  };
}

/** For both of its APIs. The cached tokens are among the input, and reasoning among the output. */
function ofOpenAi(usage: Json): Tokens {
  const details = usage.input_tokens_details ?? usage.prompt_tokens_details;
  const [read, written] = [details?.cached_tokens, details?.cache_write_tokens].map(countOf);
  return tokens({
    input: countOf(countOf(usage.input_tokens ?? usage.prompt_tokens) - read - written),
    output: countOf(usage.output_tokens ?? usage.completion_tokens),
    cache_read: read,
    cache_write: written,
  });
}

/** The cached tokens are among the prompt's, but thoughts come on top of the output. */
function ofGemini(usage: Json): Tokens {
  const prompt = countOf(usage.promptTokenCount) + countOf(usage.toolUsePromptTokenCount);
  const read = countOf(usage.cachedContentTokenCount);
  return tokens({
    input: countOf(prompt - read),
    output: countOf(usage.candidatesTokenCount) + countOf(usage.thoughtsTokenCount),
    cache_read: read,
  });
}

/** Follows one reply, message by message. A reply that is not streamed is one message. */
export class Usage {
  model: string | null = null;
  tokens: Tokens | null = null;
  extras: Extras | undefined;
  /**
   * `answering` is a model at work, whose counts are not yet whole. `failed` is an error that came
   * before any of that.
   */
  state: "unknown" | "answering" | "stopped" | "failed" = "unknown";
  #anthropic: Json = {};

  take(message: Json): void {
    const type = String(message?.type);
    if (/^message(_start|_delta)?$/.test(type)) return this.#takeAnthropic(message);
    if (type === "error" || type === "response.failed" || message?.error) {
      return this.#fail(message);
    }
    if (type.endsWith(".delta")) this.state = "answering";
    const inner = message?.response ?? message;
    if (inner?.candidates || inner?.usageMetadata) return this.#takeGemini(inner);
    if (Array.isArray(inner?.choices)) return this.#takeChat(inner);
    if (inner?.usage || type === "response.completed") this.#takeResponse(inner);
  }

  #name(model: unknown): void {
    if (typeof model === "string" && model !== "") this.model = model;
  }

  #fail({ response }: Json): void {
    if (response?.usage) this.#takeResponse(response);
    else if (this.state === "unknown") this.state = "failed";
  }

  #takeAnthropic(event: Json): void {
    const { model, usage } = event.message ?? event;
    const given = Object.entries(usage ?? {}).filter(([, value]) => value);
    Object.assign(this.#anthropic, Object.fromEntries(given));
    const { speed, inference_geo, server_tool_use } = this.#anthropic;
    this.#name(model);
    this.tokens = ofAnthropic(this.#anthropic);
    this.extras = {
      fast: speed === "fast" || undefined,
      usOnly: inference_geo === "us" || undefined,
      searches: countOf(server_tool_use?.web_search_requests) || undefined,
    };
    this.state = event.type === "message_start" ? "answering" : "stopped";
  }

  #takeResponse({ model, usage, output }: Json): void {
    const searches = [output].flat().filter((item) => item?.type === "web_search_call").length;
    this.#name(model);
    this.tokens = usage ? ofOpenAi(usage) : null;
    this.extras = { searches: searches || undefined };
    this.state = "stopped";
  }

  #takeChat({ model, usage, choices }: Json): void {
    this.#name(model);
    if (usage) this.tokens = ofOpenAi(usage);
    this.#advance(choices.some((choice: Json) => choice?.finish_reason));
  }

  #takeGemini({ modelVersion, usageMetadata, candidates = [], promptFeedback }: Json): void {
    this.#name(modelVersion);
    if (usageMetadata) this.tokens = ofGemini(usageMetadata);
    this.#advance(promptFeedback?.blockReason || candidates.some((one: Json) => one?.finishReason));
  }

  #advance(hasStopped: boolean): void {
    if (this.state !== "stopped") this.state = hasStopped ? "stopped" : "answering";
  }
}
