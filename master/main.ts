export async function main(command: string, args: string[]): Promise<void> {
  const [{ runProgram }, { program }] = await Promise.all([
    import("../shared/cli/program.ts"),
    import("./cli/commands.ts"),
  ]);
  await runProgram(program, command, args);
}
