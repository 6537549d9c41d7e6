// The system's Chromium, kept from talking to anything but the page's own master.
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { which } from "../../shared/host/exec.ts";

const FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];
/** It only ends a hang. */
const LIMIT_MS = 120_000;

export const startBrowser = (): Promise<Browser> => chromium.launch({ executablePath: which("chromium"), args: FLAGS });

export interface Visit {
  readonly page: Page;
  /** Errors on the console, exceptions, dialogs that a script opened, and requests to any other origin. */
  readonly faults: string[];
}

/** Opens an address with no cookies. */
export async function visit(browser: Browser, url: string, options: BrowserContextOptions = {}): Promise<Visit> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, locale: "en-GB", ...options });
  const faults: string[] = [];
  page.setDefaultTimeout(LIMIT_MS);
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("dialog", (dialog) => faults.push(`A dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) faults.push(`A request for ${request.url()}`);
  });
  await page.goto(url);
  return { page, faults };
}
