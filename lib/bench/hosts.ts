import { z } from "zod";

export const HOST_RULE = "a host with no scheme or path, such as pypi.org, *.corp.test or db:5432";

export const hostSchema = z.string().regex(/^[\w*-]+(\.[\w*-]+)*(:\d{1,5})?$/, HOST_RULE);
