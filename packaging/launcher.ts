// The whole of a command in dist/bin.
import fs from "node:fs";
import { Pack } from "./loader.ts";

declare const PROGRAM: string;
declare const COMMAND: string;

new Pack(fs.openSync(`${__dirname}/../lib/${PROGRAM}.pack`, "r")).run(COMMAND);
