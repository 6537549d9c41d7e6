// What install-cloud-tools.sh fetches. A machine may have no micromamba, so a lack skips in CI too.
import fs from "node:fs";
import path from "node:path";

export const toolFolder = (name: "moto" | "google-schemas"): string =>
  path.resolve("node_modules/.cache/saltern", name);

export function hasTool(name: "moto" | "google-schemas"): boolean {
  if (fs.existsSync(path.join(toolFolder(name), ".complete"))) return true;
  console.warn(`SKIPPED: these tests need ${name}. With micromamba on PATH, 'npm test' fetches it.`);
  return false;
}

/** No SDK looks for a metadata server, a proxy, or the user's own account. */
export const SEALED = {
  ...Object.fromEntries(
    Object.keys(process.env)
      .filter((name) => /^(AWS_|GOOGLE_|GCLOUD_|GCE_|MOTO_)|^(https?|all)_proxy$/i.test(name))
      .map((name) => [name, undefined]),
  ),
  AWS_EC2_METADATA_DISABLED: "true",
  METADATA_SERVER_DETECTION: "none",
  AWS_CONFIG_FILE: "/dev/null",
  AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
};
