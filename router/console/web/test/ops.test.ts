import assert from "node:assert/strict";
import { test } from "node:test";
import { confirm, desktop, follow, press, region, see, startBrowser } from "./browser";
import { at, eventually, ok, startDemo } from "./demo";

const [demo, open] = await Promise.all([startDemo(), startBrowser()]);
const pages = `${demo.router}/console`;
const rules = () => ok(demo.operator.GET("/cities/{id}/rules", at("blr")));

test("support finds an order, and reassigns, refunds and cancels it", async (t) => {
  const id = await demo.orderIdli();
  await ok(demo.operator.POST("/orders/{id}/accept", at(id)));
  const page = await open(t, `${pages}/orders`, { viewport: desktop });
  await page.getByLabel("Id", { exact: true }).fill(await demo.ticketOf(id));
  await press(page, "Search");
  await see(page, "Orders found");
  await see(page, id);
  await page.getByLabel("Search by").selectOption("Customer");
  await page.getByLabel("Id", { exact: true }).fill("nobody");
  await press(page, "Search");
  await see(page, "No order matches");
  await page.getByLabel("Id", { exact: true }).fill("you");
  await press(page, "Search");
  await follow(page, id);
  await see(page, "Delivery 1: a courier");

  await press(page, "Reassign");
  await page.getByLabel("Courier's id").fill("blr.nobody");
  await press(page.getByRole("dialog"), "Reassign");
  await see(page.getByRole("alert"), "blr.nobody");
  await page.getByLabel("Courier's id").fill("blr.meena");
  await confirm(page, "Reassign");
  await see(page, "Delivery 1: the pickup");

  await press(page, "Refund");
  await page.getByLabel("Amount in INR").fill("19.99");
  await page.getByLabel("Reason").fill("cold");
  await confirm(page, "Refund");
  await see(page, "of which ₹19.99 is refunded");

  await press(page, "Cancel");
  await see(page, "The customer gets ₹90.01 back");
  await confirm(page, "Yes, cancel");
  await see(region(page, "Delivery 1"), /Cancelled support cancelled\s*by operator you/);
  await see(page, "Nothing. It has ended");
});

test("an order that needs looking at comes before newer ones", async (t) => {
  const { courierSearchSeconds } = await rules();
  await ok(demo.operator.PATCH("/cities/{id}/rules", { ...at("blr"), body: { courierSearchSeconds: 1 } }));
  const stranded = await demo.orderIdli();
  await ok(demo.operator.PATCH("/cities/{id}/rules", { ...at("blr"), body: { courierSearchSeconds } }));
  await ok(demo.operator.POST("/orders/{id}/accept", at(stranded)));
  await ok(demo.operator.POST("/orders/{id}/ready", at(stranded)));
  const newer = await demo.orderIdli();

  const page = await open(t, `${pages}/orders`, { viewport: desktop });
  await see(page.getByRole("table"), "No courier");
  assert.deepEqual(await page.getByRole("table").getByRole("link").allTextContents(), [stranded, newer]);
  await see(page.getByRole("row").nth(1), "Stuck");
});

test("saving the rules changes only what was typed", async (t) => {
  const page = await open(t, `${pages}/cities/blr/rules`, { viewport: desktop });
  await page.getByLabel("Public holidays").fill("25/12/2030");
  const before = await ok(demo.operator.PATCH("/cities/{id}/rules", { ...at("blr"), body: { maxBundle: 2 } })); // another operator
  await press(page, "Save the rules");
  await see(page.getByRole("alert"), /holidays/i);
  await page.getByLabel("Public holidays").fill("2030-12-25\n\n2031-01-01 ");
  await page.getByLabel("minimumOrder").fill("0.29");
  await press(page, "Save the rules");
  await see(page, "Saved 2 changes.");
  assert.deepEqual(await rules(), { ...before, minimumOrder: 29, holidays: ["2030-12-25", "2031-01-01"] });
});

test("a restaurant is paused and resumed", async (t) => {
  const page = await open(t, `${pages}/cities/blr/restaurants`, { viewport: desktop });
  const row = page.getByRole("row", { name: "Dosa Corner" });
  const isPaused = (paused: boolean) =>
    eventually(async () =>
      assert.equal((await ok(demo.operator.GET("/restaurants/{id}", at("blr.dosa")))).paused, paused),
    );
  await press(row, "Pause");
  await confirm(page, "Pause");
  await isPaused(true);
  await press(row, "Resume");
  await isPaused(false);
});

test("a refund whose reply is lost is made once, whatever is typed after a reload", async (t) => {
  const id = await demo.orderIdli();
  await ok(demo.operator.POST("/orders/{id}/accept", at(id)));
  const page = await open(t, `${pages}/orders/${id}`, { viewport: desktop });
  async function refund(reason: string) {
    await press(page, "Refund");
    await page.getByLabel("Amount in INR").fill("5");
    await page.getByLabel("Reason").fill(reason);
    await press(page.getByRole("dialog"), "Refund");
  }
  await page.route("**/refunds", async (route) => void (await route.fetch(), await route.abort()));
  await refund("cold");
  await see(page, "of which ₹5.00 is refunded");
  await page.reload();
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await refund("cold and late");
  await see(page.getByRole("alert"), "Your earlier try did go through");
  assert.equal((await ok(demo.operator.GET("/orders/{id}", at(id)))).children[0]!.refunded, 500);
});
