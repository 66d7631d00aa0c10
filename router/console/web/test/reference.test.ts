// The API's reference page, which is drawn from the OpenAPI file.
import assert from "node:assert/strict";
import { test } from "node:test";
import { desktop, press, see, startBrowser } from "./browser";
import { startDemo } from "./demo";

const [demo, open] = await Promise.all([startDemo(), startBrowser()]);

test("the reference shows an operation's fields, and can try one", async (t) => {
  const page = await open(t, `${demo.router}/docs`, { viewport: desktop });
  await press(page, /^POST \/quotes/i);
  await see(page, /restaurantId/);

  const cities = page.locator(".opblock", { has: page.locator('[data-path="/cities"]') });
  await press(cities, /^GET \/cities/i);
  await press(cities, "Try it out");
  await press(cities, "Execute");
  assert.match(await cities.locator(".live-responses-table").innerText(), /200[^]*"id": "blr"/);
});

test("a link cannot make the reference show another document", async (t) => {
  const page = await open(t, `${demo.router}/docs/?url=/cities`, { viewport: desktop });
  await see(page, "/quotes");
});
