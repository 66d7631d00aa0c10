import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { confirm, fillCartWithIdli, follow, orderIdOf, press, see, startBrowser } from "./browser";
import { at, eventually, ok, startDemo } from "./demo";

const [demo, open] = await Promise.all([startDemo(), startBrowser()]);
const pages = `${demo.router}/console`;

test("a customer is shown the refund first, and never gets less than that", async (t) => {
  const id = await demo.orderIdli();
  await ok(demo.operator.POST("/orders/{id}/accept", at(id)));
  const page = await open(t, `${pages}/customer/orders/${id}`);
  await press(page, "Cancel");
  await see(page, "You get ₹110.00 back, which is all of it.");

  // The first try is lost, and the page hears that the kitchen has started before it tries again.
  await page.route(
    "**/cancel",
    async (route) =>
      void (
        await ok(demo.operator.POST("/orders/{id}/cook", at(id))),
        await see(page, "Being prepared"),
        await route.abort()
      ),
    { times: 1 },
  );
  await press(page, "Yes, cancel");
  await see(page, "The order has moved on");
  await see(page, "You get ₹70.00 back. You still pay ₹40.00");
  await confirm(page, "Yes, cancel");
  await see(page, "You cancelled it · ₹70.00 refunded");
  await eventually(async () =>
    assert.deepEqual(
      (await demo.payments(id)).map(({ captured, refunded }) => captured - refunded),
      [4000],
    ),
  );
});

test("a payment whose reply is lost is made once, even across a reload", async (t) => {
  const before = (await demo.payments()).length;
  const page = await open(t, `${pages}/customer`);
  await fillCartWithIdli(page);
  await page.route(`${demo.router}/orders`, async (route) => void (await route.fetch(), await route.abort()));
  await press(page, "Pay ₹110.00");
  await see(page, "you will not pay twice");
  await page.reload();
  await see(page, "you will not pay twice");
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await see(page, "Waiting for the shop to accept");
  assert.equal((await demo.payments()).length, before + 1);
});

test("a debt is explained at checkout, and is paid on its order's page", async (t) => {
  const page = await open(t, `${pages}/customer`);
  const payWith = async (label: string) => {
    await page.getByLabel("Pay with").selectOption({ label });
    await press(page, "Pay ₹110.00");
  };
  await fillCartWithIdli(page);
  await payWith("A card that leaves a debt");
  const id = await orderIdOf(page);
  await see(page, "Waiting for the shop to accept");
  await ok(demo.operator.POST("/orders/{id}/accept", at(id)));
  await see(page, "₹110.00 is still to pay");

  await follow(page, "Shops");
  await fillCartWithIdli(page);
  await payWith("A card that works");
  await follow(page, "Pay it now");
  await see(page, "Please pay it before you order again");
  await payWith("A card that is declined");
  await see(page, "Try another card");
  await payWith("A card that needs 3-D Secure");
  await press(page, "Approve, as the bank");
  await follow(page, "Back to your cart");
  await payWith("A card that works");
  await see(page, "Waiting for the shop to accept");
});

test("3-D Secure and a declined card", async (t) => {
  const page = await open(t, `${pages}/customer`);
  const payWith = async (label: string) => {
    await follow(page, "Shops");
    await fillCartWithIdli(page);
    await page.getByLabel("Pay with").selectOption({ label });
    await press(page, "Pay ₹110.00");
  };
  await payWith("A card that needs 3-D Secure");
  await press(page, "Approve, as the bank");
  await see(page, "Waiting for the shop to accept");
  await payWith("A card that is declined");
  await see(page, "The payment did not go through");
  await see(page, "Not charged");
  await press(page, "Try another card");
  await page.getByLabel("Tip in INR").fill("1,000");
  await see(page, "Write the tip as an amount");
  await page.getByLabel("Tip in INR").fill("2,50");
  await see(page, "Pay ₹112.50");
  await page.reload();
  await press(page, "Pay ₹112.50");
  await see(page, "Waiting for the shop to accept");
});

test("what a kitchen marks as sold out cannot be ordered", async (t) => {
  const [customer, kitchen] = [await open(t, `${pages}/customer`), await open(t, `${pages}/kitchen?as=blr.dosa`)];
  await fillCartWithIdli(customer);
  await see(customer, "Pay ₹110.00");
  await press(kitchen, "Menu");
  const soldOut = (checked: boolean) => kitchen.getByRole("switch", { name: "Idli sold out", checked });
  await soldOut(false).click();
  await soldOut(true).waitFor();

  await press(customer, "Pay ₹110.00");
  await see(customer, "You have not been charged");
  await press(customer, "Remove Idli");
  await see(customer, "Nothing in it yet");
  await follow(customer, "Shops");
  await follow(customer, "Dosa Corner");
  await see(customer, "Sold out");
  await soldOut(true).click();
  await soldOut(false).waitFor();
});

async function tabTo(page: Page, name: RegExp) {
  await eventually(async () => {
    await page.keyboard.press("Tab");
    assert.match(
      await page.evaluate(() =>
        document.activeElement === document.body
          ? ""
          : (document.activeElement?.ariaLabel ?? document.activeElement?.textContent ?? ""),
      ),
      name,
    );
  });
  await page.keyboard.press("Enter");
}

test("an order is placed and rejected with the keyboard alone", async (t) => {
  const page = await open(t, `${pages}/customer`);
  for (const name of [/script/, /^Add Kulfi/, /^View cart/, /^Pay ₹120/]) await tabTo(page, name);
  await orderIdOf(page);
  const kitchen = await open(t, `${pages}/kitchen?as=blr.odd`);
  await tabTo(kitchen, /^Reject$/);
  await kitchen.getByRole("dialog").waitFor();
  await tabTo(kitchen, /^Reject$/);
  await see(page, "The shop could not take it: Too busy");
});

test("a double tap on Accept does not also say that the food is ready", async (t) => {
  const id = await demo.orderIdli();
  const page = await open(t, `${pages}/kitchen?as=blr.dosa`);
  const ticket = page.getByRole("article", { name: await demo.ticketOf(id) });
  await press(ticket, "Accept");
  await page.evaluate(
    (name) =>
      new Promise<void>((tapped) => {
        const look = () => {
          const ready = [...document.querySelectorAll<HTMLElement>(`[aria-label$="${name}"] button`)].find(
            (button) => button.textContent === "Ready",
          );
          if (ready) tapped(ready.click());
          else requestAnimationFrame(look);
        };
        look();
      }),
    await demo.ticketOf(id),
  );
  await press(ticket, "Start");
  await see(ticket, "Cooking");
});

test("choosing a door that nobody delivers to is pointed out at once", async (t) => {
  const page = await open(t, `${pages}/customer`, {
    geolocation: { latitude: 15, longitude: 70 },
    permissions: ["geolocation"],
  });
  await press(page, /Deliver to/);
  const warning = page.getByText("Nobody delivers to this point.");
  await press(page, "Use my location");
  await warning.waitFor();
  await page.context().setGeolocation({ latitude: 12.96, longitude: 77.61 });
  await press(page, "Use my location");
  await see(page, "12.9600, 77.6100");
  await warning.waitFor({ state: "detached" });
});
