import readline from "node:readline";
import { Writable } from "node:stream";
import { UserError } from "../../shared/errors.ts";

/** Reads a line from standard input, and does not show it. `flag` is the one that calls for it. */
export async function askPassword(flag: string): Promise<string> {
  const terminal = process.stdin.isTTY === true;
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = readline.createInterface({ input: process.stdin, output, terminal });
  lines.on("SIGINT", () => lines.close());
  if (terminal) process.stderr.write("Password: ");
  const { value } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (terminal) process.stderr.write("\n");
  if (!value) throw new UserError(`${flag} was given no password.`);
  return value;
}
