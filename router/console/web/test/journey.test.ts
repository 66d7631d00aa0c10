import assert from "node:assert/strict";
import { test } from "node:test";
import { confirm, desktop, follow, orderIdOf, press, region, see, startBrowser } from "./browser";
import { at, eventually, hostile, ok, startDemo } from "./demo";

const [demo, open] = await Promise.all([startDemo(), startBrowser()]);
const pages = `${demo.router}/console`;

test("a two-shop order goes through all three pages, and its leader is killed half way", async (t) => {
  const ops = await open(t, `${pages}/`, { viewport: desktop });
  await see(ops, "Can lose 1 node");
  const [dosa, odd] = [await open(t, `${pages}/kitchen`), await open(t, `${pages}/kitchen`)];
  await follow(dosa, "Dosa Corner");
  await follow(odd, hostile);
  await see(dosa, "No new orders");
  await dosa.getByRole("heading", { name: "Dosa Corner" }).click(); // a browser wants a tap before it makes a sound

  const customer = await open(t, `${pages}/customer`);
  await follow(customer, "Dosa Corner");
  await press(customer, "Add Masala dosa");
  await press(customer, "Add to cart");
  await see(customer, "Spice: choose 1.");
  await customer.getByLabel("Fiery").check();
  await customer.getByLabel("Note for the kitchen").fill(hostile);
  await confirm(customer, "Add to cart");
  await follow(customer, "All shops");
  await follow(customer, hostile);
  await press(customer, /^Add Kulfi/);
  await follow(customer, "View cart");
  await see(customer, "Comes as 2 deliveries");
  await customer.setViewportSize({ width: 320, height: 640 });
  assert.equal(await customer.evaluate(() => document.documentElement.scrollWidth), 320);
  await press(customer, "Pay ₹245.00");
  const orderId = await orderIdOf(customer);
  const deliveries = [region(customer, "Delivery 1"), region(customer, "Delivery 2")] as const;
  await see(deliveries[0], /\d+–\d+ min/);

  await see(dosa.getByRole("timer"), /^[45]:\d\d$/);
  await see(dosa, "Fiery");
  await see(dosa, hostile);
  await dosa.locator("html[data-rang]").waitFor();
  await press(dosa, "Accept");
  await see(deliveries[0], "Accepted");
  await see(ops.getByRole("table"), hostile);
  await see(ops.getByRole("application"), hostile);

  const cell = () => ok(demo.operator.GET("/cities/{id}/cell", at("blr")));
  const { leader } = await cell();
  await press(ops, "Kill the leader");
  await press(odd, "Accept");
  await see(ops, `took over from ${leader}`);
  assert.notEqual((await cell()).leader, leader);

  await press(dosa, "Start");
  await see(deliveries[0], "Being prepared");
  for (const kitchen of [dosa, odd]) await press(kitchen, "Ready");

  const courier = await open(t, `${pages}/courier`);
  await follow(courier, "Kiran");
  await press(courier, "Go online");
  // The demo's courier rides so fast that they may be at the door before the page has shown them on their way.
  const carried = /(On its way|Your courier is at the door) · Kiran/;
  for (let trip = 0; trip < 2; trip++) {
    await see(region(courier, "Offer"), "A job for ₹25.00");
    await press(courier, "Accept");
    await press(courier, "Collected");
    await see(customer, carried);
    await customer.locator(".dot.courier").waitFor();
    await see(courier.getByRole("article"), "1 Demo Road");
    await press(courier, "Delivered");
    await confirm(courier, "Yes, delivered");
    await customer.getByText(carried).waitFor({ state: "detached" });
  }
  for (const delivery of deliveries) await see(delivery, "Delivered");

  await eventually(async () =>
    assert.deepEqual(
      (await demo.payments()).map(({ authorised, captured, refunded }) => [authorised, captured, refunded]),
      [[24500, 24500, 0]],
    ),
  );
  await ops.goto(`${pages}/orders/${orderId}`);
  await see(region(ops, "Delivery 2"), "by courier blr.kiran");
  await see(region(ops, "Money"), /Captured\s*₹245.00/);
  const { placedAt } = await ok(demo.customer.GET("/orders/{id}", at(orderId)));
  const inBengaluru = new Date(Date.parse(placedAt) + 5.5 * 3600_000).toISOString().slice(11, 19);
  await see(ops, inBengaluru);
});
