import { z } from "zod";

export const HOST_RULE =
  "a host with no scheme or path, such as docs.corp.test, *.corp.test or db:5432";

export const hostSchema = z.string().regex(/^[\w*-]+(\.[\w*-]+)*(:\d{1,5})?$/, HOST_RULE);

/** Whether it names no domain, as `*` and `*.com` do, and so is as good as an open network. */
export function isAnyHost(host: string): boolean {
  return /\*[^.]*(\.[^.]*)?$/.test(host);
}
