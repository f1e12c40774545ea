// A provider will search and fetch the web for whoever asks, which would get round a sealed network.
import { isCall } from "./call.ts";
import type { Json } from "./decoding.ts";

/** As a tool's type, or as a key. */
const WEB_FEATURE =
  /^(\w+:)?(web_?(search|fetch)|x_search|mcp(_?servers|$)|(google|enterprise_?web)_?(search|maps)|url_?context|search_parameters|network_policy)/i;
/** Keys whose URL the provider downloads. */
const LINK_KEY = /^(url|(image|file|server)_url|file_?uri)$/i;
/** Keys under which the worker's own tools describe their data, which may look like anything. */
const OWN_DATA = /schema$|^(parameters|args|response|metadata|input_examples|text)$/i;
const SEARCHING_MODEL = /:online$|-search(-|$)|-deep-research|(^|\/)sonar/;

function isLink(key: string, value: Json): boolean {
  return LINK_KEY.test(key) && typeof value === "string" && /^\s*https?:/i.test(value);
}

function isSet(value: Json): boolean {
  return Boolean(value) && !(Array.isArray(value) && value.length === 0);
}

function findIn(request: Json): string | null {
  // A stack and not recursion, since a request may nest to any depth.
  const values = [request];
  while (values.length > 0) {
    const value = values.pop();
    if (typeof value !== "object" || value === null || value.type === "tool_use") continue;
    if (typeof value.type === "string" && WEB_FEATURE.test(value.type)) return value.type;
    for (const [key, item] of Object.entries<Json>(value)) {
      if (isLink(key, item) || (WEB_FEATURE.test(key) && isSet(item))) return key;
      if (key === "model" && typeof item === "string" && SEARCHING_MODEL.test(item)) return item;
      if (key === "id" && item === "web") return "web";
      if (!OWN_DATA.test(key)) values.push(item);
    }
  }
  return null;
}

/** The part of a request that asks the provider to reach the web, or null. */
export function webAccessIn(url: URL, request: Json): string | null {
  if (/\/(web_)?search\/?$/.test(url.pathname)) return "search";
  // A CLI's telemetry may name any tool or link, and asks for nothing.
  const isForModel = isCall(url, request) || /batch(es|Generate)/.test(url.pathname);
  return isForModel ? findIn(request)?.slice(0, 80) ?? null : null;
}
