// deno-lint-ignore-file no-explicit-any
import { type Dialect, eventStream, type ModelRequest } from "../../lib/agents/dialect.ts";

/** A gateway in front of the scripted model, which changes the events of each stream. */
export function editedStreams(
  dialect: Dialect,
  edit: (events: any[], request: ModelRequest) => object[],
): Dialect {
  return {
    ...dialect,
    encode(reply, request): Response {
      const response = dialect.encode(reply, request);
      if (response.headers.get("content-type") !== "text/event-stream") return response;
      const body = new ReadableStream({
        async start(controller): Promise<void> {
          const events = [...(await response.text()).matchAll(/^data: (.*)$/gm)].map(([, json]) =>
            JSON.parse(json)
          );
          controller.enqueue(
            new Uint8Array(await eventStream(edit(events, request)).arrayBuffer()),
          );
          controller.close();
        },
      });
      return new Response(body, response);
    },
  };
}
