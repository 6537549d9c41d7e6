// ssh takes a password from no argument and no pipe, but it will run a program for one: this program.
export const ASKPASS = "SALTERN_ASKPASS";

export interface Answers {
  readonly password?: string;
  readonly passphrase?: string;
}

/** Any other question, such as whether to trust a key, is declined. */
export function answerPrompt(prompt: string, held: string): void {
  const { password, passphrase } = JSON.parse(held) as Answers;
  const answer = prompt.startsWith("Enter passphrase for key") ? passphrase : /password/i.test(prompt) && password;
  if (answer) process.stdout.write(`${answer}\n`);
  else process.exitCode = 1;
}
