import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { after, type TestContext } from "node:test";
import { chromium, type BrowserContextOptions, type Locator, type Page } from "playwright-core";
import { timeoutMs } from "./demo";

export const phone = { width: 390, height: 844 };
export const desktop = { width: 1440, height: 900 };

export async function startBrowser() {
  const browser = await chromium.launch({
    executablePath: execSync("test/need.sh browser", { encoding: "utf8" }).trim(),
  });
  after(() => browser.close());

  /** Opens a page as a new person. The test fails if it throws, breaks its policy, runs a user's text or calls another host. */
  return async function open(
    t: TestContext,
    url: string,
    options: BrowserContextOptions & { otherHost?: string } = {},
  ): Promise<Page> {
    // The reader is far from the city, to show whose time is used.
    const context = await browser.newContext({
      viewport: phone,
      locale: "en-GB",
      timezoneId: "America/Lima",
      ...options,
    });
    const faults: string[] = [];
    t.after(async () => {
      await context.close();
      assert.deepEqual(faults, []);
    });
    context.setDefaultTimeout(timeoutMs);
    context.on("weberror", (error) => faults.push(String(error.error().stack)));
    context.on("dialog", (dialog) => faults.push(`a script said ${dialog.message()}`) && dialog.dismiss());
    context.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    context.on(
      "request",
      (request) =>
        [new URL(url).origin, options.otherHost].includes(new URL(request.url()).origin) ||
        faults.push(`it called ${request.url()}`),
    );
    await context.addInitScript(() => {
      const { start } = OscillatorNode.prototype;
      OscillatorNode.prototype.start = function (when) {
        document.documentElement.dataset.rang = "yes";
        start.call(this, when);
      };
    });
    const page = await context.newPage();
    await page.goto(url);
    return page;
  };
}

type Scope = Page | Locator;

export const press = (scope: Scope, name: string | RegExp) =>
  scope.getByRole("button", { name, exact: true }).first().click();
export const follow = (scope: Scope, name: string | RegExp) => scope.getByRole("link", { name }).first().click();
export const region = (scope: Scope, name: string) => scope.getByRole("region", { name, exact: true });

export async function see(scope: Scope, text: string | RegExp) {
  const wanted = scope.getByText(text).first();
  await wanted
    .waitFor()
    .catch(async () =>
      assert.fail(`${text} is not on this page:\n${await wanted.page().locator("body").ariaSnapshot()}`),
    );
}

/** Presses a dialog's button, and waits for it to close. */
export async function confirm(page: Page, name: string) {
  await press(page.getByRole("dialog"), name);
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

export async function fillCartWithIdli(page: Page) {
  await follow(page, "Dosa Corner");
  await press(page, "Add Idli");
  await follow(page, "View cart");
}

export async function orderIdOf(page: Page) {
  await page.waitForURL(/\/orders\/\d+$/);
  return page.url().split("/").at(-1)!;
}
