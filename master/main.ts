import { isProxyWorker, isWorker } from "../shared/protocol/self.ts";
import { ASKPASS, answerPrompt } from "./ssh/askpass.ts";

export async function main(command: string, args: string[]): Promise<void> {
  if (isProxyWorker(args)) return (await import("./cloud/proxy/type.ts")).runProxyWorker();
  if (isWorker(args)) return (await import("./worker/main.ts")).runWorker();
  const answers = process.env[ASKPASS];
  if (answers) return answerPrompt(args[0] ?? "", answers);
  const [{ runProgram }, { program }] = await Promise.all([
    import("../shared/cli/program.ts"),
    import("./cli/commands.ts"),
  ]);
  await runProgram(program, command, args);
}
