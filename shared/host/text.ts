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
