import { buildForNode } from "../../system/node_program.ts";
import tokens from "../../system/tokens.ts" with { type: "text" };
import main from "./server/main.ts" with { type: "text" };
import call from "./server/call.ts" with { type: "text" };
import certificates from "./server/certificates.ts" with { type: "text" };
import content from "./server/content.ts" with { type: "text" };
import decoding from "./server/decoding.ts" with { type: "text" };
import gateway from "./server/gateway.ts" with { type: "text" };
import keys from "./server/keys.ts" with { type: "text" };
import meter from "./server/meter.ts" with { type: "text" };
import session from "./server/session.ts" with { type: "text" };
import upstream from "./server/upstream.ts" with { type: "text" };
import usage from "./server/usage.ts" with { type: "text" };
import webAccess from "./server/web_access.ts" with { type: "text" };
import websocket from "./server/websocket.ts" with { type: "text" };

/** Builds the program in server/, once, and gives its path. */
export function installProxy(): Promise<string> {
  const server = {
    main,
    call,
    certificates,
    content,
    decoding,
    gateway,
    keys,
    meter,
    session,
    upstream,
    usage,
    web_access: webAccess,
    websocket,
  };
  const files = Object.entries(server).map((
    [name, text],
  ) => [`sandbox/proxy/server/${name}.ts`, text]);
  return buildForNode("proxy", { ...Object.fromEntries(files), "system/tokens.ts": tokens });
}
