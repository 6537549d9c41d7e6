import { version } from "../package.json";

export async function main(command: string, _args: string[]): Promise<void> {
  console.log(`${command} ${version}`);
}
