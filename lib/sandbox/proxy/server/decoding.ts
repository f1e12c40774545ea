import { Buffer } from "node:buffer";
import type { Transform } from "node:stream";
import zlib from "node:zlib";
import { Decompress } from "fzstd";

/** More than any provider takes or sends as one message. All lanes share this process's memory. */
export const MOST_BYTES = 64 << 20;

/** Takes a body's next chunk, and resolves once its bytes are handed on. It rejects on damage. */
export type Decode = (chunk: Uint8Array) => void | Promise<void>;

type Sink = (bytes: Uint8Array) => void;

function through(stream: Transform, sink: Sink): Decode {
  let fail: (error: unknown) => void = () => {};
  stream.on("error", (error) => fail(error)).on("data", (bytes) => {
    try {
      sink(bytes);
    } catch (error) {
      fail(error);
      stream.destroy();
    }
  });
  return (chunk) =>
    new Promise((resolve, reject) => {
      fail = reject;
      stream.write(chunk, (error) => error ? reject(error) : resolve());
    });
}

/** Throws for a `Content-Encoding` that it does not know. */
export function decoder(encoding: string | undefined, sink: Sink): Decode {
  switch (encoding?.toLowerCase() ?? "identity") {
    case "identity":
      return sink;
    case "gzip":
    case "deflate":
      return through(zlib.createUnzip(), sink);
    case "br":
      return through(zlib.createBrotliDecompress(), sink);
    case "zstd": {
      const stream = new Decompress(sink);
      return (chunk) => stream.push(chunk);
    }
    default:
      throw new Error(`unknown encoding ${encoding}`);
  }
}

/** Collects a body, and throws once it is too large. */
export class Body {
  #chunks: Uint8Array[] = [];
  #size = 0;

  static async of(chunks: AsyncIterable<Uint8Array>): Promise<Buffer> {
    const body = new Body();
    for await (const chunk of chunks) body.add(chunk);
    return body.bytes();
  }

  add(chunk: Uint8Array): void {
    this.#size += chunk.length;
    if (this.#size > MOST_BYTES) throw new RangeError("the body is too large");
    this.#chunks.push(chunk);
  }

  bytes(): Buffer {
    return Buffer.concat(this.#chunks);
  }
}

/** Null if it cannot be decoded. */
export async function decodeWhole(bytes: Buffer, encoding?: string): Promise<Buffer | null> {
  const body = new Body();
  try {
    await decoder(encoding, (decoded) => body.add(decoded))(bytes);
    return body.bytes();
  } catch {
    return null;
  }
}

// deno-lint-ignore no-explicit-any
export type Json = any;

export function parseJson(bytes: Uint8Array | string): Json {
  try {
    return JSON.parse(typeof bytes === "string" ? bytes : new TextDecoder().decode(bytes));
  } catch {
    return undefined;
  }
}
