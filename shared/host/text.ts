import { isUtf8 } from "node:buffer";
import { UserError } from "../errors.ts";

/** A user's file as text, without its byte-order mark. Line endings are left as they are. */
export function decodeText(bytes: Uint8Array, file: string): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const mark = buffer.toString("hex", 0, 2);
  if (mark === "fffe" || mark === "feff" || (buffer.length > 1 && buffer.subarray(0, 2).includes(0))) {
    throw new UserError("The file is in UTF-16. Save it as UTF-8.", { file, line: 1 });
  }
  if (isUtf8(buffer)) return buffer.toString().replace(/^\uFEFF/, "");
  const lines = buffer.toString("latin1").split("\n");
  const line = lines.findIndex((one) => !isUtf8(Buffer.from(one, "latin1"))) + 1;
  throw new UserError("This line is not valid UTF-8. Save the file as UTF-8.", { file, line });
}

/** A data file as if it ended cleanly. In YAML, a `|` block that comes last would show how an editor left the end. */
export function withCleanEnd(source: string): string {
  const content = source.trimEnd().length;
  const [own = "", ...blank] = source.slice(content).split(/\r\n?|\n/);
  return content ? source.slice(0, content) + own + "\n".repeat(Math.max(1, blank.length)) : source;
}
