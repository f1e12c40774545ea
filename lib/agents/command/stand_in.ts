import { answerAsText, type Dialect, type ModelRequest } from "../dialect.ts";

export const standInDialect: Dialect = {
  decode: ({ method, headers }, body): ModelRequest | null =>
    method === "POST" ? { ...JSON.parse(body), body, headers } : null,
  encode: (reply) => Response.json(answerAsText(reply)),
};
