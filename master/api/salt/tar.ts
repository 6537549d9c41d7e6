const BLOCK = 512;

const octal = (number: number, width: number): string => number.toString(8).padStart(width - 1, "0");

function header(name: string, size: number): Buffer {
  const block = Buffer.alloc(BLOCK);
  const now = Math.floor(Date.now() / 1000);
  const fields = { 0: name, 100: octal(0o600, 8), 108: octal(0, 8), 116: octal(0, 8), 124: octal(size, 12) };
  const more = { 136: octal(now, 12), 148: " ".repeat(8), 156: "0", 257: "ustar\u000000" };
  for (const [offset, text] of Object.entries({ ...fields, ...more })) block.write(text, Number(offset));
  const checksum = block.reduce((sum, byte) => sum + byte, 0);
  block.write(`${octal(checksum, 7)}\0`, 148);
  return block;
}

/** A ustar archive of files that only their owner may read. Names are short. */
export function tarOf(files: Readonly<Record<string, string>>): Buffer<ArrayBuffer> {
  const members = Object.entries(files).flatMap(([name, text]) => {
    const content = Buffer.from(text);
    return [header(name, content.length), content, Buffer.alloc(-content.length & (BLOCK - 1))];
  });
  return Buffer.concat([...members, Buffer.alloc(2 * BLOCK)]);
}
