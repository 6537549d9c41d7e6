// The single files. `npm test` builds them first; for one test file, run `npm run package -- --executables`.
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { needs } from "./needs.ts";

export const PACKAGE_FOLDER = fileURLToPath(new URL("../../dist/package", import.meta.url));

/** Where `startMachine()` has that folder. */
export const PACKAGE_FOLDER_INSIDE = "/opt/saltern/dist/package";

export const executable = (role: "minion" | "master") => `${PACKAGE_FOLDER}/${role}`;

export const needsExecutables = () =>
  needs(
    "the single files that `npm run package` builds",
    [executable("minion"), executable("master")].every(fs.existsSync),
  );

/** The .deb and .rpm packages too, which `--executables` leaves out. */
export const needsPackages = () =>
  needs("the packages that `npm run package` builds", fs.existsSync(`${PACKAGE_FOLDER}/SHA256SUMS`));
