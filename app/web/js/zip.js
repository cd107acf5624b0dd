// Pack files as an uncompressed ZIP64 (PKWARE's APPNOTE). The Blob refers to the files and copies none.

const VERSION = 45;
const UTF8_NAMES = 0x800;
const FIRST_DAY = 0x21; // 1 January 1980
const SEE_ZIP64 = 0xffffffff;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  for (let bit = 0; bit < 8; bit++) byte = byte & 1 ? 0xedb88320 ^ (byte >>> 1) : byte >>> 1;
  return byte;
});

function updateCrc(crc, bytes) {
  for (let at = 0; at < bytes.length; at++) crc = CRC_TABLE[(crc ^ bytes[at]) & 0xff] ^ (crc >>> 8);
  return crc;
}

async function crc32(file) {
  const step = 1 << 22;
  let crc = -1;
  for (let start = 0; start < file.size; start += step) {
    crc = updateCrc(crc, new Uint8Array(await file.slice(start, start + step).arrayBuffer()));
  }
  return ~crc >>> 0;
}

/** Little-endian numbers, from a string of their sizes in bytes. */
function packed(sizes, ...values) {
  const bytes = [...sizes].flatMap((size, index) =>
    Array.from({ length: Number(size) }, (_, place) => Math.floor(values[index] / 256 ** place) % 256),
  );
  return Uint8Array.from(bytes);
}

/** From `[{path, file}]`, gives `{zip, unreadable}`. `onProgress` gets the share of the files that is done. */
export async function zip(entries, onProgress, signal) {
  const [body, directory, unreadable] = [[], [], []];
  let [offset, directorySize] = [0, 0];
  for (const [index, { path, file }] of entries.entries()) {
    signal.throwIfAborted();
    onProgress(index / entries.length);
    const crc = file && (await crc32(file).catch(() => null));
    if (crc === null) {
      unreadable.push(path);
      continue;
    }
    const name = new TextEncoder().encode(path);
    const shared = packed(
      "222224442",
      VERSION,
      UTF8_NAMES,
      0,
      0,
      FIRST_DAY,
      crc,
      SEE_ZIP64,
      SEE_ZIP64,
      name.length,
    );
    const local = [
      packed("4", 0x04034b50),
      shared,
      packed("2", 20),
      name,
      packed("2288", 1, 16, file.size, file.size),
    ];
    const central = [
      packed("42", 0x02014b50, VERSION),
      shared,
      packed("222244", 28, 0, 0, 0, 0, SEE_ZIP64),
      name,
      packed("22888", 1, 24, file.size, file.size, offset),
    ];
    body.push(...local, file);
    directory.push(...central);
    offset += length(local) + file.size;
    directorySize += length(central);
  }
  const total = entries.length - unreadable.length;
  const end = [
    packed("4822448888", 0x06064b50, 44, VERSION, VERSION, 0, 0, total, total, directorySize, offset),
    packed("4484", 0x07064b50, 0, offset + directorySize, 1),
    packed("42222442", 0x06054b50, 0, 0, 0xffff, 0xffff, SEE_ZIP64, SEE_ZIP64, 0),
  ];
  return { zip: new Blob([...body, ...directory, ...end]), unreadable };
}

const length = (parts) => parts.reduce((sum, part) => sum + part.length, 0);
