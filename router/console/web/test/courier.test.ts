import { test } from "node:test";
import { follow, press, region, see, startBrowser } from "./browser";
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
