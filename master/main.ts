import { isWorker } from "../shared/protocol/self.ts";

export async function main(command: string, args: string[]): Promise<void> {
  if (isWorker(args)) return (await import("./worker/main.ts")).runWorker();
  const [{ runProgram }, { program }] = await Promise.all([
    import("../shared/cli/program.ts"),
    import("./cli/commands.ts"),
  ]);
  await runProgram(program, command, args);
}
