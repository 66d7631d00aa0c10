import { test } from "node:test";
import { confirm, fillCartWithIdli, follow, orderIdOf, press, see, startBrowser } from "./browser";
import { at, ok, startDemo } from "./demo";

const [demo, open] = await Promise.all([startDemo(), startBrowser()]);

test("a customer pays in cash, and the courier sees what to take and to hand in", async (t) => {
  await ok(demo.operator.PATCH("/cities/{id}/rules", { ...at("blr"), body: { cashLimit: 50000, courierPay: 1000 } }));
  const courier = await open(t, `${demo.router}/console/courier`);
  await follow(courier, "Kiran");
  await press(courier, "Go online");

  const customer = await open(t, `${demo.router}/console/customer`);
  await fillCartWithIdli(customer);
  await customer.getByLabel("Pay in cash at the door").check();
  await press(customer, "Pay ₹110.00 at the door");
  await see(customer, "Have ₹110.00 ready in cash");
  const id = await orderIdOf(customer);
  await ok(demo.operator.POST("/orders/{id}/accept", at(id)));
  await ok(demo.operator.POST("/orders/{id}/ready", at(id)));

  await see(courier, "You take ₹110.00 in cash.");
  await press(courier, "Accept");
  await see(courier, "Take ₹110.00 in cash at the door.");
  await press(courier, "Collected");
  await press(courier, "Delivered");
  await confirm(courier, "Yes, delivered");
  await see(courier, /You have ₹[\d.]+ to hand in/);
});
