// One Chromium for a test file. Each test gets a page of its own, and fails if that page had any fault.

import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { startBrowser, visit } from "./browser.ts";

export interface Opening extends BrowserContextOptions {
  /** What the test provokes. Chromium puts each failed request on the console. */
  readonly provokes?: RegExp;
}

export function sharedBrowser(): (url: string, opening?: Opening) => Promise<Page> {
  let browser: Browser;
  beforeAll(async () => {
    browser = await startBrowser();
  });
  afterAll(() => browser?.close());
  return async (url, { provokes, ...options } = {}) => {
    const { page, faults } = await visit(browser, url.trim(), options);
    onTestFinished(async ({ task }) => {
      if (task.result?.state === "fail") console.error(await page.locator("body").innerText());
      const unexpected = faults.filter((fault) => !provokes?.test(fault));
      await page.close();
      expect(unexpected).toEqual([]);
    });
    return page;
  };
}

/** Waits until the text is in view there. */
export const shows = (where: Page | Locator, text: string | RegExp): Promise<void> =>
  where.getByText(text).filter({ visible: true }).first().waitFor();

export const press = (where: Page | Locator, name: string): Promise<void> =>
  where.getByRole("button", { name, exact: true }).click();

/** Changes only the part after `#`, as a link in the page does. */
export const goTo = (page: Page, place: string): Promise<unknown> =>
  page.goto(page.url().replace(/#.*|$/, `#/${place}`));
