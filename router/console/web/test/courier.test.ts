import { test } from "node:test";
import { confirm, follow, press, region, see, startBrowser } from "./browser";
import { at, ok, startDemo } from "./demo";

const [demo, open] = await Promise.all([startDemo(), startBrowser()]);

test("a courier is told why an offer has gone", async (t) => {
  const page = await open(t, `${demo.router}/console/courier`);
  await follow(page, "Kiran");
  await press(page, "Go online");
  async function readyOrder() {
    const id = await demo.orderIdli();
    await ok(demo.operator.POST("/orders/{id}/accept", at(id)));
    await ok(demo.operator.POST("/orders/{id}/ready", at(id)));
    return id;
  }

  const id = await readyOrder();
  await region(page, "Offer").waitFor();
  await ok(demo.operator.POST("/orders/{id}/cancel", { ...at(id), body: { reason: "a mistake" } }));
  await see(page, "The last offer was withdrawn.");

  await ok(demo.operator.PATCH("/cities/{id}/rules", { ...at("blr"), body: { offerSeconds: 1 } }));
  await readyOrder();
  await see(page, "The last offer ran out before you answered.");
});

test("a courier waits at the door, and delivers with the code on the customer's page", async (t) => {
  const rules = { offerSeconds: 120, doorWaitSeconds: 2, handoverCode: true };
  await ok(demo.operator.PATCH("/cities/{id}/rules", { ...at("blr"), body: rules }));
  const id = await demo.orderIdli();
  await ok(demo.operator.POST("/orders/{id}/accept", at(id)));
  await ok(demo.operator.POST("/orders/{id}/reassign", { ...at(id), body: { courierId: "blr.meena" } }));
  await ok(demo.as("courier", "blr.meena").POST("/orders/{id}/collect", at(id)));

  const courier = await open(t, `${demo.router}/console/courier`);
  await follow(courier, "Meena");
  const customer = await open(t, `${demo.router}/console/customer/orders/${id}`);
  await see(customer, "Your courier is at the door");
  await see(courier, "You have waited long enough.");
  const code = (await customer.getByText(/^\d{6}$/).textContent())!;

  await press(courier, "Delivered");
  await courier.getByLabel("The customer's code").fill(code === "000000" ? "000001" : "000000");
  await press(courier, "Yes, delivered");
  await see(courier, "tries left: 4");
  await courier.getByLabel("The customer's code").fill(code);
  await confirm(courier, "Yes, delivered");
  await see(customer, "Order again");
});
