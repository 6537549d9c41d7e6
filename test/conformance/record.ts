// Writes into cases the answers of another folder of commands: `npm run record -- SALT_BIN_FOLDER CASE_OR_FOLDER...`
import "../support/environment.ts";
import { caseFiles, play, readCase, recordAnswers } from "./case.ts";

export async function main([bin, ...places]: string[]): Promise<void> {
  if (!bin || places.length === 0) throw new Error("Usage: npm run record -- SALT_BIN_FOLDER CASE_OR_FOLDER...");
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));
  for (const file of places.flatMap(caseFiles)) {
    recordAnswers(file, await play(readCase(file), bin));
    console.log(`recorded ${file}`);
  }
}
