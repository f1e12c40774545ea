// One read or write may move only some of the bytes. These functions go on until all are moved.

export function writeAll(file: Pick<Deno.FsFile, "writeSync">, data: string | Uint8Array): void {
  const bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
  let written = 0;
  while (written < bytes.length) written += file.writeSync(bytes.subarray(written));
}

/** Gives fewer bytes only where the file ends. */
function readNext(file: Deno.FsFile, length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  let filled = 0;
  while (filled < length) {
    const read = file.readSync(bytes.subarray(filled));
    if (!read) break;
    filled += read;
  }
  return bytes.subarray(0, filled);
}

export function readAt(file: Deno.FsFile, start: number, length: number): Uint8Array {
  file.seekSync(start, Deno.SeekMode.Start);
  return readNext(file, length);
}

/** The first `most` bytes. A device or a pipe has no size, and may never end. */
export function readUpTo(path: string, most: number): Uint8Array {
  const file = Deno.openSync(path);
  try {
    const { isFile, size } = file.statSync();
    return readNext(file, isFile && size > 0 ? Math.min(size, most) : most);
  } finally {
    file.close();
  }
}
